// Package captures reads frame-time files from other tools, such as PresentMon, MangoHud, Chrome and Android. It
// detects the format from the file's content. It reads the file as a stream and keeps the frames in a
// spool.List, so a long file needs little memory.
//
// Every present counts as a frame, even if it never reached the display. Start at Read. Text tables are read in
// table.go, CapFrameX's JSON in json.go, and the other formats in chrome.go and android.go.
package captures

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/loopcore"
)

// These limits guard against damaged files. Each is far above what a real capture needs.
const (
	maxFrames   = 20_000_000
	maxStreams  = 10_000
	maxLine     = 1 << 20
	maxDepth    = 64
	maxInterval = 24 * time.Hour
	maxTotal    = 366 * 24 * time.Hour
)

const (
	bufferBytes   = 64 << 10 // This much is read from the file at a time.
	sniffBytes    = 4096     // This much of the start is used to detect the format.
	streamsListed = 20       // An error message lists at most this many streams.
)

// packedFormats maps the first bytes of archives and workbooks to a description, so that an error can say what
// the file is.
var packedFormats = map[string]string{
	"PK\x03\x04":       "a zip archive or an Excel workbook",
	gzipMagic:          "compressed with gzip twice",
	"\xd0\xcf\x11\xe0": "an Excel workbook",
}

// Capture is the content of one file.
type Capture struct {
	Format  string
	Streams []*Stream // These are in the order in which they first appear.
	System  []Fact

	// Unusable counts the rows that were skipped. FirstUnusable says where the first such row is, and what is
	// wrong with it.
	Unusable      int
	FirstUnusable string

	frames int
	total  time.Duration
}

// Stream is the frames of one application, process and swap chain.
type Stream struct {
	Application, Process, SwapChain string

	// RefreshHz is the display's refresh rate. It is 0 if the file has neither the rate nor vsync times.
	RefreshHz float64
	// Notes are sentences on how the frames were read, such as what was left out.
	Notes []string

	// isSecondary is set for a stream that is probably not the game, such as a browser's own UI. Choose takes it
	// only when asked for it by name.
	isSecondary bool

	intervals spool.List
	elapsed   time.Duration
	changes   modeChanges
	// Each of these lists is either empty, or has one row for each frame.
	details, log spool.List
	measured     measuredColumns
	hints        logHints

	reader                        detailReader
	gpuIsLag, cpuIsOutsidePresent bool
	isLog, isBlended, stepIsInMS  bool
}

// Read reads a whole capture, which may be compressed with gzip. An error does not name the file.
func Read(r io.Reader) (*Capture, error) {
	in := bufio.NewReaderSize(r, bufferBytes)
	if start, _ := in.Peek(len(gzipMagic)); string(start) == gzipMagic {
		return readGzip(in)
	}
	return readUnpacked(in)
}

func readUnpacked(in *bufio.Reader) (*Capture, error) {
	start, _ := in.Peek(4)
	for magic, kind := range packedFormats {
		if bytes.HasPrefix(start, []byte(magic)) {
			return nil, fmt.Errorf("is %s; unpack it, or save it as CSV", kind)
		}
	}
	// UTF-16 with no byte order mark is recognised by its first character: one of an ASCII character's two bytes is 0.
	zeroFirst := len(start) > 1 && start[0] == 0 && start[1] != 0
	zeroSecond := len(start) > 1 && start[0] != 0 && start[1] == 0
	switch {
	case bytes.HasPrefix(start, []byte("\xef\xbb\xbf")):
		_, _ = in.Discard(3) // This cannot fail, because Peek has buffered these bytes.
	case bytes.HasPrefix(start, []byte("\xff\xfe")), zeroSecond:
		in = bufio.NewReader(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(in))
	case bytes.HasPrefix(start, []byte("\xfe\xff")), zeroFirst:
		in = bufio.NewReader(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(in))
	}

	c := &Capture{}
	read := c.readTable
	start, _ = in.Peek(sniffBytes)
	start = bytes.TrimSpace(start)
	switch {
	case isChromeTrace(start):
		read = c.readChromeTrace
	case bytes.HasPrefix(start, []byte("{")):
		read = c.readJSON
	case isGfxinfo(start):
		read = c.readGfxinfo
	case bytes.IndexByte(start, 0) >= 0 && !bytes.Contains(start, []byte("\n")):
		return nil, errors.New("is not a text file, so it is neither a capture nor a loopscope recording")
	}
	if err := read(in, start); err != nil {
		return nil, err
	}
	c.Streams = slices.DeleteFunc(c.Streams, func(s *Stream) bool { return s.Len() == 0 })
	for _, s := range c.Streams {
		if s.measured.neverShown && !s.measured.shown {
			s.note("The file has no frame that reached the display. The window may have been hidden, or the tool may not have seen it. Only the game's own frame times are judged.")
		}
		if err := s.settleLog(); err != nil {
			return nil, err
		}
	}
	switch {
	case c.frames == 0 && c.Unusable > 0:
		return nil, fmt.Errorf("has no usable row; the first is %s", c.FirstUnusable)
	case c.frames == 0:
		return nil, fmt.Errorf("is in the %s format, but has no frames in it", c.Format)
	case c.total == 0:
		return nil, errors.New("has frame times that are all 0")
	}
	return c, nil
}

func isFrameTime(ms float64) bool { return ms >= 0 && ms <= readable.MS(maxInterval) }

// add appends a frame time, in ms, to a stream.
func (c *Capture) add(s *Stream, ms float64) error {
	interval := time.Duration(ms*1e6 + 0.5)
	c.frames++
	c.total += interval
	if c.frames > maxFrames || c.total > maxTotal {
		return fmt.Errorf("is past the limit of %d frames or a year; split it", maxFrames)
	}
	s.intervals.Add(int64(interval))
	s.elapsed += interval
	return nil
}

// skip counts a row that cannot be used. It keeps the reason only for the first such row.
func (c *Capture) skip(format string, args ...any) {
	c.Unusable++
	if c.Unusable == 1 {
		c.FirstUnusable = fmt.Sprintf(format, args...)
	}
}

// Warning describes the skipped rows, or returns "" if there are none.
func (c *Capture) Warning() string {
	if c.Unusable == 0 {
		return ""
	}
	return fmt.Sprintf("%s could not be used; the first is %s", readable.Count(c.Unusable, "row"), c.FirstUnusable)
}

// Choose returns the stream with the most frames. If process is an application name or a process ID, only
// matching streams count. If it is empty, the Windows compositor (dwm.exe) and a browser's own UI are ignored.
func (c *Capture) Choose(process string) (*Stream, error) {
	name := func(s string) string { return strings.TrimSuffix(strings.ToLower(s), ".exe") }
	var best *Stream
	for _, s := range c.Streams {
		wanted := name(s.Application) != "dwm" && !s.isSecondary
		if process != "" {
			wanted = name(s.Application) == name(process) || s.Process == process
		}
		if wanted && (best == nil || s.Len() > best.Len()) {
			best = s
		}
	}
	switch {
	case best != nil:
		return best, nil
	case process == "":
		return c.Choose("dwm")
	}
	var names []string
	for _, s := range c.Streams[:min(len(c.Streams), streamsListed)] {
		names = append(names, s.String())
	}
	return nil, fmt.Errorf("has no process %.60q; it has %s", process, strings.Join(names, "; "))
}

func (s *Stream) String() string {
	text := s.Application
	if text == "" {
		text = "an unnamed stream"
	}
	if s.Process != "" {
		text += ", process " + s.Process
	}
	if s.SwapChain != "" {
		text += ", swap chain " + s.SwapChain
	}
	return text + ", " + readable.Count(s.Len(), "frame")
}

// Len counts the frames.
func (s *Stream) Len() int { return s.intervals.Len() }

// Each calls f for every frame, in order. It fails only if the spool's temporary file cannot be read.
func (s *Stream) Each(f func(*loopcore.Report)) error {
	r := loopcore.Report{Frame: loopcore.Frame{Flags: loopcore.Captured, Slow: 1}}
	log := logReader{isBlended: s.isBlended}
	intervals := s.intervals.Reader()
	details := s.details.Reader()
	logRows := s.log.Reader()
	changes := s.changes.spans(s.elapsed)
	for i := range s.Len() {
		interval := time.Duration(intervals.Row(i)[0])
		for len(changes) > 0 && changes[0].to < r.Time {
			changes = changes[1:]
		}
		r.Index++
		r.Time += interval
		r.Interval = interval
		r.Idle = interval
		r.Display = r.Time
		if s.isLog {
			r.Frame = log.next(s.logRowOf(logRows.Row(i)), interval)
		} else if s.details.Len() > 0 {
			s.addDetail(&r, s.detailOf(details.Row(i)), len(changes) > 0 && changes[0].from <= r.Time)
		}
		f(&r)
	}
	return cmp.Or(s.intervals.Err(), s.details.Err(), s.log.Err())
}
