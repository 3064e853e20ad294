package captures

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

// maxLinesAboveHeader is how many lines are searched for the header.
const maxLinesAboveHeader = 1000

const (
	leastCountingRows = 5   // Fewer rows could count upwards by chance.
	maxNameBytes      = 260 // This caps a stream's name. It is MAX_PATH on Windows.

	// These detect a MangoHud log that samples frames and does not list them all. A row has skipped frames if
	// the time since the previous row is over skippedFactor times its frame time, plus skippedSlackMS. The
	// factor is halfway between one frame and two.
	skippedFactor  = 1.5
	skippedSlackMS = 0.5
)

var errUnknown = errors.New("is in no format that loopscope knows: it has no MsBetweenPresents, FrameTime, frametime " +
	"or frame_ms column, is not a Fraps frametimes file, a Chrome trace or Android's framestats, and is not one number of ms on each line")

// table reads the rows of a file that has one frame on each line.
type table struct {
	*Capture
	*layout
	line    int
	cells   [][]byte
	numbers numbers
	wrapped bool // This is set if a spreadsheet saved each row as one quoted cell.
	// extras parses the optional columns. It is separate from numbers, so that those columns cannot affect which
	// decimal mark is assumed for frame times.
	extras numbers

	systemNames     []string // These are the column names for MangoHud's next line, which describes the system.
	systemDelimiter byte

	streams      map[string]*Stream
	stream       *Stream
	key, lastKey []byte

	previous       float64 // This is the previous row's timestamp, for Fraps and MangoHud.
	hasPrevious    bool
	scale          float64 // This converts MangoHud's unit to ms.
	sampled, timed int     // timed counts MangoHud's rows that have a timestamp, and sampled counts those that skipped frames.
}

func (c *Capture) readTable(r io.Reader, start []byte) error {
	if len(start) == 0 {
		return errors.New("is empty")
	}
	end := byte('\n')
	if !bytes.Contains(start, []byte("\n")) && bytes.Contains(start, []byte("\r")) {
		end = '\r'
	}
	noLineEnd := false
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, bufferBytes), maxLine)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if i := bytes.IndexByte(data, end); i >= 0 {
			return i + 1, data[:i], nil
		}
		noLineEnd = atEOF && len(data) > 0
		if noLineEnd {
			return len(data), data, nil
		}
		return 0, nil, nil
	})

	t := &table{Capture: c, streams: map[string]*Stream{}}
	for lines.Scan() {
		t.line++
		line := trimLineEnd(lines.Bytes())
		var err error
		if t.layout == nil {
			err = t.seekHeader(line)
		} else {
			err = t.row(line, noLineEnd)
		}
		if err != nil {
			return err
		}
	}
	return t.finish(lines.Err())
}

// trimLineEnd drops trailing spaces and control characters. It keeps tabs, which
// may be delimiters.
func trimLineEnd(line []byte) []byte {
	for len(line) > 0 {
		last := line[len(line)-1]
		if last > ' ' || last == '\t' {
			break
		}
		line = line[:len(line)-1]
	}
	return line
}

// finish runs the checks that need the whole file. err is the scanner's error, if any.
func (t *table) finish(err error) error {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is over the limit of 1 MiB", t.line+1)
	case err != nil:
		return err
	case t.layout == nil, t.format == plainList && t.columns == 0 && t.Unusable > t.frames:
		return errUnknown
	case t.numbers.ambiguous():
		return errors.New(`has whole numbers and a few like "1,250", which may be 1.25 or 1250; save it without thousands separators`)
	case t.columns == 0 && t.numbers.point == ',' && countsUp(t.stream):
		return errors.New(`seems to have frame numbers before its commas; add a first line such as "frame,frame_ms"`)
	case t.sampled > t.timed/2:
		return errors.New("is a sampled MangoHud log: its rows are not consecutive frames; record again with log_interval=0")
	}
	if t.Format == "" {
		t.Format = t.format
	}
	return nil
}

// countsUp reports whether the whole part of each frame time is one more than the last. That happens when rows
// such as "1,16" and "2,17" (frame number, time) are misread as decimals.
func countsUp(s *Stream) bool {
	if s == nil || s.Len() < leastCountingRows {
		return false
	}
	intervals := s.intervals.Reader()
	wholeMS := func(i int) int64 { return time.Duration(intervals.Row(i)[0]).Milliseconds() }
	for i := 1; i < s.Len(); i++ {
		if wholeMS(i-1)+1 != wholeMS(i) {
			return false
		}
	}
	return true
}

func isBlank(line []byte) bool { return len(bytes.Trim(line, ",;\t|\" ")) == 0 }

func (t *table) seekHeader(line []byte) (err error) {
	switch {
	case t.line > maxLinesAboveHeader:
		return errUnknown
	case bytes.HasPrefix(line, []byte("//GameName")):
		t.Format = "CapFrameX"
	}
	t.noteTitle(line)
	if isBlank(line) || isComment(line) {
		return nil
	}
	t.layout, err = recognise(line)
	if t.layout == nil && err == nil {
		t.layout, err = recognise(unwrap(line))
		t.wrapped = t.layout != nil
	}
	if t.layout != nil || err != nil {
		// The lines above the header were titles, so they do not count as bad rows.
		t.Unusable = 0
		t.FirstUnusable = ""
		return err
	}
	first := bytes.TrimRight(line, ",;\t")
	_, isNumber := new(numbers).parse(trim(first))
	hasBothMarks := bytes.Contains(first, []byte(",")) && bytes.Contains(first, []byte("."))
	if !isNumber || hasBothMarks {
		t.skip("line %d: %.40q is not a number", t.line, line)
		return nil
	}
	t.layout = bareLayout(plainList, ';', 0)
	t.columns = 0
	return t.row(line, false)
}

// isComment reports whether a line is a comment. A spreadsheet error such as #DIV/0! is not one: it must be
// counted as a bad row.
func isComment(line []byte) bool {
	return bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("#TYPE")) || bytes.HasPrefix(line, []byte("//"))
}

func (t *table) row(line []byte, noLineEnd bool) error {
	if t.columns == 0 {
		line = bytes.TrimRight(line, ",;\t")
	} else if t.wrapped {
		line = unwrap(line)
	}
	if t.format == unreal && t.readUnrealFooter(line) {
		return nil
	}
	need := t.cellsNeeded()
	t.cells = split(t.cells[:0], line, t.delimiter, t.cellsWanted()+1)
	// The file may have been cut in the middle of the last cell that we read.
	mayBeCut := noLineEnd && len(t.cells) == need && need < t.columns
	if len(t.cells) < need || len(t.cells[t.time]) == 0 || mayBeCut {
		if !isBlank(line) && !isComment(line) {
			t.skip("line %d: it is cut short, or its frame time is empty", t.line)
		}
		return nil
	}
	ms, ok := t.numbers.parse(t.cells[t.time])
	if ok && t.wait != absent {
		var wait float64
		wait, ok = t.numbers.parse(t.cells[t.wait])
		ms += wait
	}
	if !ok {
		if !isComment(line) {
			t.skip("line %d: %.40q is not a frame time", t.line, t.cells[t.time])
		}
		return nil
	}
	if t.shifted(line) {
		t.skip("line %d: it has more cells than the header", t.line)
		return nil
	}
	switch t.format {
	case fraps:
		before := t.previous
		t.previous = ms
		if !t.hasPrevious {
			t.hasPrevious = true
			return nil
		}
		ms -= before
	case mangoHud:
		ms, ok = t.mangoTime(ms)
		if !ok {
			t.skip("line %d: its fps and frametime agree in neither ms nor µs", t.line)
			return nil
		}
	}
	if err := t.findStream(); err != nil {
		return err
	}
	if t.frames == 0 {
		t.noteFirstRow(line)
	}
	// If the file ends in the middle of a row, the last cell may be incomplete. It is optional, so drop it.
	if noLineEnd && len(t.cells) < t.columns {
		t.cells = t.cells[:len(t.cells)-1]
	}
	return t.addRow(ms)
}

func (t *table) addRow(ms float64) error {
	if !isFrameTime(ms) {
		t.skip("line %d: %.6g ms is not a possible frame time", t.line, ms)
		return nil
	}
	s := t.stream
	if t.log != nil {
		s.keepLogRow(t.log.read(t))
	}
	if t.detail != nil {
		d, wholeMS, isGames := s.reader.read(t.detail, t, ms)
		if !isGames {
			return nil
		}
		s.keepDetail(d)
		ms = min(wholeMS, readable.MS(maxInterval))
	}
	return t.add(s, ms)
}

func (t *table) text(column int) []byte {
	if column == absent || column >= len(t.cells) {
		return nil
	}
	return t.cells[column]
}

func (t *table) number(column int) float64 {
	cell := t.text(column)
	if len(cell) == 0 || cell[0] == 'N' {
		return math.NaN()
	}
	// This is a fast path, because several columns hold only a 0 or a 1.
	if len(cell) == 1 && isDigit(cell[0]) {
		return float64(cell[0] - '0')
	}
	// The fast path, parsePlain, does not accept a sign, so remove it here.
	digits, isNegative := bytes.CutPrefix(cell, []byte("-"))
	t.extras.point = cmp.Or(t.extras.point, t.numbers.point)
	value, ok := t.extras.parse(digits)
	switch {
	case !ok:
		return math.NaN()
	case isNegative:
		return -value
	}
	return value
}

// shifted reports whether an extra delimiter has moved the needed cells into the wrong columns. A decimal comma
// in a comma-separated file does that. Extra cells at the end of a row are harmless.
func (t *table) shifted(line []byte) bool {
	if len(t.cells) < t.cellsNeeded()+1 || t.format == unreal {
		return false
	}
	mayBeDecimalComma := t.delimiter == ',' && bytes.IndexByte(t.cells[t.time], '.') < 0
	suspect := t.columns == 0 || mayBeDecimalComma
	if t.process != absent && !suspect {
		_, whole := parsePlain(t.cells[t.process])
		suspect = !whole
	}
	if !suspect || bytes.Count(line, []byte{t.delimiter}) < t.columns {
		return false
	}
	cells := split(nil, bytes.TrimRight(line, ",; "), t.delimiter, t.columns+2)
	return len(cells) > max(t.columns, 1)
}

// mangoTime converts MangoHud's frametime to ms. Versions before 0.6.9 wrote µs under the same header, so the
// unit is worked out from the fps column.
func (t *table) mangoTime(value float64) (ms float64, ok bool) {
	if t.scale == 0 {
		fps, _ := new(numbers).parse(t.cells[t.fps])
		// The rate times the frame time is one second: 10^3 in ms, and 10^6 in µs.
		exponent := math.Log10(fps * value)
		switch {
		case math.Abs(exponent-3) < 1:
			t.scale = 1
		case math.Abs(exponent-6) < 1:
			t.scale = 1e-3
		default:
			return 0, false
		}
	}
	ms = value * t.scale
	if t.elapsed == absent {
		return ms, true
	}
	// Compare the timestamps to detect skipped frames. Only a gap that is too long counts, because a spreadsheet
	// may round a timestamp to 1.23E+10, which then seldom changes.
	elapsed, known := new(numbers).parse(t.cells[t.elapsed])
	if known && t.hasPrevious {
		t.timed++
		if (elapsed-t.previous)/1e6 > skippedFactor*ms+skippedSlackMS {
			t.sampled++
		}
	}
	t.previous = elapsed
	t.hasPrevious = known
	return ms, true
}

// findStream sets t.stream to the current row's stream, and creates the stream if needed.
func (t *table) findStream() error {
	if t.stream != nil && t.application == absent && t.process == absent {
		return nil
	}
	cell := func(column int) []byte {
		if column == absent {
			return nil
		}
		return t.cells[column][:min(len(t.cells[column]), maxNameBytes)]
	}
	t.key = t.key[:0]
	for _, column := range [...]int{t.application, t.process, t.swapChain} {
		t.key = append(append(t.key, cell(column)...), 0)
	}
	// Most rows belong to the same stream as the previous row, so skip the map lookup.
	if t.stream != nil && bytes.Equal(t.key, t.lastKey) {
		return nil
	}
	t.lastKey = append(t.lastKey[:0], t.key...)
	t.stream = t.streams[string(t.key)]
	if t.stream != nil {
		return nil
	}
	if len(t.Streams) == maxStreams {
		return fmt.Errorf("line %d is past the limit of %d streams", t.line, maxStreams)
	}
	name := bytes.ReplaceAll(cell(t.application), []byte(`""`), []byte(`"`))
	t.stream = &Stream{Application: string(name), Process: string(cell(t.process)), SwapChain: string(cell(t.swapChain))}
	t.stream.reader = newDetailReader()
	t.stream.stepIsInMS = slices.Contains(t.names, "stepms")
	t.stream.cpuIsOutsidePresent = t.detail != nil && t.detail.cpuIsOutsidePresent
	t.stream.gpuIsLag = t.detail != nil && t.detail.gpuIsLag
	t.streams[string(t.key)] = t.stream
	t.Streams = append(t.Streams, t.stream)
	return nil
}
