package captures

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	framestatsCommand = `"adb shell dumpsys gfxinfo PACKAGE framestats"`
	onlyTheUIToolkit  = "It covers only what Android's UI toolkit draws: a game on a SurfaceView, as most engines make, has no rows there, " +
		"and must log its own frame times"
	// All rows stay in memory until the end, so that duplicates can be removed. This limit is over nine hours at 60 fps.
	maxAndroidRows = 2_000_000
)

var (
	gfxinfoLine = regexp.MustCompile(`(?m)^\s*(Applications Graphics Acceleration Info|\*\* Graphics info for pid|---PROFILEDATA---|` +
		`Flags,(FrameTimelineVsyncId,)?IntendedVsync,|No process found for:)`)
	processLine = regexp.MustCompile(`^\*\* Graphics info for pid (\d{1,10}) \[(.*)\]`)
	windowLine  = regexp.MustCompile(`^(.*)/android\.view\.ViewRootImpl(@[0-9a-f]{1,16})`)
)

func isGfxinfo(start []byte) bool { return gfxinfoLine.Match(start) }

// windowKey identifies a window. A window has the same key in every dump.
type windowKey struct{ application, process, title, instance string }

// gfxinfo parses the output of "dumpsys gfxinfo". The file may have several dumps, one after another.
type gfxinfo struct {
	*Capture
	line    int
	key     windowKey
	windows map[windowKey]*androidWindow
	order   []windowKey
	rows    int

	// columns is nil outside a block of rows.
	columns []string
	values  []int64
	// followsFrame is set if the next row directly follows a frame in this block, with no bad row in between.
	followsFrame bool
	// unfinishedLine is the line number of a row whose times are out of order, or 0. If that row ends its block,
	// the frame was still being drawn. Otherwise the row is reported as bad.
	unfinishedLine int

	hasBlock, hasNoProcess bool
}

func (c *Capture) readGfxinfo(r io.Reader, _ []byte) error {
	c.Format = "Android framestats"
	g := &gfxinfo{Capture: c, windows: map[windowKey]*androidWindow{}}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, bufferBytes), maxLine)
	for lines.Scan() {
		g.line++
		// Concatenated files can have a byte order mark on any line.
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff"))
		if err := g.readLine(string(bytes.TrimSpace(line))); err != nil {
			return err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over the limit of 1 MiB", g.line+1)
	} else if err != nil {
		return err
	}
	for _, key := range g.order {
		// A title is often package/package.Activity.
		name := key.title[strings.LastIndexAny(key.title, "/.")+1:]
		s := &Stream{Application: key.application, Process: key.process, SwapChain: name + key.instance}
		c.Streams = append(c.Streams, s)
		if err := c.addWindow(s, g.windows[key]); err != nil {
			return err
		}
	}
	if c.frames == 0 && c.Unusable == 0 {
		return g.whyNoFrames()
	}
	return nil
}

func (g *gfxinfo) readLine(line string) error {
	switch {
	case line == "":
		return nil
	case strings.HasPrefix(line, "Flags,"):
		return g.readHeader(line)
	case g.columns != nil && '0' <= line[0] && line[0] <= '9':
		return g.readRow(line)
	}
	g.columns = nil
	g.hasBlock = g.hasBlock || line == "---PROFILEDATA---"
	g.hasNoProcess = g.hasNoProcess || strings.HasPrefix(line, "No process found for:")
	if match := processLine.FindStringSubmatch(line); match != nil {
		g.key = windowKey{application: streamName(match[2]), process: streamName(match[1])}
	} else if match := windowLine.FindStringSubmatch(line); match != nil {
		g.key.title = streamName(match[1])
		g.key.instance = streamName(match[2])
	} else if title, isTitle := strings.CutPrefix(line, "Window: "); isTitle && g.key.instance == "" {
		g.key.title = streamName(title)
	}
	return nil
}

func cellsOf(line string) []string {
	return strings.SplitN(strings.TrimSuffix(line, ","), ",", maxColumns)
}

func (g *gfxinfo) readHeader(line string) error {
	g.hasBlock = true
	g.columns = cellsOf(line)
	g.followsFrame = false
	g.unfinishedLine = 0
	for _, name := range []string{"IntendedVsync", "Vsync", "SyncStart", "SwapBuffers"} {
		if !slices.Contains(g.columns, name) {
			return fmt.Errorf("line %d: the framestats header has no %s column; save the output of %s unchanged", g.line, name, framestatsCommand)
		}
	}
	return nil
}

func (g *gfxinfo) readRow(line string) error {
	if g.unfinishedLine > 0 {
		g.skip("line %d: its times are out of order", g.unfinishedLine)
		g.unfinishedLine = 0
	}
	// Unless this row can be used, the next one follows a missing frame.
	followsFrame := g.followsFrame
	g.followsFrame = false
	if !g.parseValues(line) {
		return nil
	}
	row := g.rowOfValues()
	row.followsLast = followsFrame
	if row.isUIFrame() && !row.isInOrder() {
		g.unfinishedLine = g.line
		return nil
	}
	g.followsFrame = followsFrame || row.isUIFrame()
	if g.windows[g.key] == nil {
		g.windows[g.key] = new(androidWindow)
		g.order = append(g.order, g.key)
	}
	window := g.windows[g.key]
	window.rows = append(window.rows, row)
	g.rows++
	if g.rows > maxAndroidRows || len(g.order) > maxStreams {
		return fmt.Errorf("is past the limit of %d rows or %d windows; split it", maxAndroidRows, maxStreams)
	}
	return nil
}

// parseValues parses a row into g.values. If it cannot, it counts the row as unusable and returns false.
func (g *gfxinfo) parseValues(line string) bool {
	cells := cellsOf(line)
	if len(cells) != len(g.columns) {
		g.skip("line %d: it has %d values, but its header has %d names", g.line, len(cells), len(g.columns))
		return false
	}
	g.values = g.values[:0]
	for _, cell := range cells {
		value, err := strconv.ParseInt(cell, 10, 64)
		if err != nil {
			g.skip("line %d: %.40q is not a whole number", g.line, cell)
			return false
		}
		g.values = append(g.values, value)
	}
	return true
}

// nanoseconds returns the current row's value in a column. It returns 0 if this Android version lacks the
// column, or if the value is a placeholder for an unknown time.
func (g *gfxinfo) nanoseconds(name string) time.Duration {
	column := slices.Index(g.columns, name)
	if column == absent || g.values[column] < 0 || g.values[column] > latestTime {
		return 0
	}
	return time.Duration(g.values[column])
}

func (g *gfxinfo) rowOfValues() androidRow {
	return androidRow{
		flags:         g.values[0],
		intendedVsync: g.nanoseconds("IntendedVsync"),
		vsync:         g.nanoseconds("Vsync"),
		inputStart:    g.nanoseconds("HandleInputStart"),
		syncQueued:    g.nanoseconds("SyncQueued"),
		syncStart:     g.nanoseconds("SyncStart"),
		swap:          g.nanoseconds("SwapBuffers"),
		dequeue:       g.nanoseconds("DequeueBufferDuration"),
		displayed:     g.nanoseconds("DisplayPresentTime"),
		// Many versions print these two names in the wrong order. The interval is always the smaller value.
		refresh: min(g.nanoseconds("FrameInterval"), g.nanoseconds("FrameStartTime")),
	}
}

func (g *gfxinfo) whyNoFrames() error {
	switch {
	case g.rows > 0:
		return errors.New("is Android framestats with no two frames in a row, leaving out rows whose Flags are not 0; " +
			"dump it while the game is playing. " + onlyTheUIToolkit)
	case g.hasBlock:
		return errors.New("is Android framestats with no rows; dump it while the game is playing. " + onlyTheUIToolkit)
	case g.hasNoProcess:
		return errors.New("says that dumpsys found no such process; start the game, check its package name, and run " + framestatsCommand)
	}
	return errors.New("is dumpsys gfxinfo with no framestats block; run " + framestatsCommand + " while the game is playing. " + onlyTheUIToolkit)
}
