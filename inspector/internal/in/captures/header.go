package captures

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

// absent is the index of a column that the table does not have.
const absent = -1

// maxColumns limits how many cells of a line are read when looking for a header.
const maxColumns = 10_000

// These formats need special handling of their rows.
const (
	mangoHud  = "MangoHud"
	fraps     = "Fraps"
	unreal    = "Unreal"
	plainList = "plain"
)

// layout holds a table's format, and the index of each column that we read.
type layout struct {
	format    string
	delimiter byte
	columns   int // This is 0 for a list of numbers with no header.

	time, wait                      int // The frame time is the sum of these two columns.
	application, process, swapChain int
	fps, elapsed                    int

	names []string
	// At most one of these is set.
	detail *detailColumns
	log    *logColumns
}

func bareLayout(format string, delimiter byte, time int) *layout {
	return &layout{
		format:      format,
		delimiter:   delimiter,
		columns:     1,
		time:        time,
		wait:        absent,
		application: absent,
		process:     absent,
		swapChain:   absent,
		fps:         absent,
		elapsed:     absent,
	}
}

func (l *layout) cellsNeeded() int {
	return 1 + max(l.time, l.wait, l.application, l.process, l.swapChain, l.fps, l.elapsed)
}

// cellsWanted is like cellsNeeded, but includes the optional columns.
func (l *layout) cellsWanted() int {
	switch {
	case l.detail != nil:
		return max(l.cellsNeeded(), 1+l.detail.last())
	case l.log != nil:
		return max(l.cellsNeeded(), 1+slices.Max(l.log[:]))
	}
	return l.cellsNeeded()
}

const delimiters = ",;\t|"

func columnNames(line []byte, delimiter byte) (names []string) {
	for _, cell := range split(nil, line, delimiter, maxColumns) {
		names = append(names, columnName(cell))
	}
	return names
}

// columnName normalises a header cell. It lowers the case, and removes spaces and punctuation.
func columnName(cell []byte) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, string(cell))
}

// recognise returns the layout if the line is a known header. It returns an error if the header belongs to a
// summary or a sampled log, which has no frames. For any other line it returns nil, nil.
func recognise(line []byte) (*layout, error) {
	var summary error
	for _, delimiter := range []byte(delimiters) {
		names := columnNames(line, delimiter)
		if isSampled(names) {
			return nil, errSampled
		}
		if l := match(names); l != nil {
			l.names = names
			l.delimiter = delimiter
			l.columns = len(names)
			if len(names) == 1 {
				if strings.ContainsAny(string(line), delimiters) {
					continue
				}
				l.delimiter = ';' // With only one column, a comma must be a decimal mark.
			}
			return l, nil
		}
		if summary == nil {
			summary = whySummary(names)
		}
	}
	return nil, summary
}

// match returns the layout that has these column names, or nil.
func match(names []string) *layout {
	column := func(spellings ...string) int {
		return slices.IndexFunc(names, func(name string) bool { return slices.Contains(spellings, name) })
	}
	l := bareLayout("PresentMon", 0, column("msbetweenpresents"))
	l.application = column("application")
	l.process = column("processid")
	l.swapChain = column("swapchainaddress")
	switch {
	case l.time != absent && column("motherboard") != absent:
		l.format = "OCAT"
	case l.time != absent && column("resolution") != absent:
		l.format = "FrameView"
	case l.time != absent:
	case column("frametime") != absent && l.application != absent:
		l.time = column("frametime")
	case column("cpubusy", "mscpubusy") != absent && column("cpuwait", "mscpuwait") != absent:
		l.time = column("cpubusy", "mscpubusy")
		l.wait = column("cpuwait", "mscpuwait")
	case column("framems", "frametimems") != absent:
		l = bareLayout(plainList, 0, column("framems", "frametimems"))
		l.log = findLog(column)
		return l
	case column("frametime") != absent && column("fps") != absent:
		l = bareLayout(mangoHud, 0, column("frametime"))
		l.fps = column("fps")
		l.elapsed = column("elapsed")
	case column("frametime") != absent && column("gamethreadtime", "events") != absent && column("updates", "tick") == absent:
		l = bareLayout(unreal, 0, column("frametime"))
	case column("frametime") != absent && column("elapsed") == absent: // With "elapsed", the file may be MangoHud's, in µs.
		l = bareLayout(plainList, 0, column("frametime"))
		l.log = findLog(column)
		return l
	case column("frame") != absent && column("timems") != absent:
		return bareLayout(fraps, 0, column("timems"))
	default:
		return nil
	}
	l.detail = findDetail(column)
	return l
}

var errSampled = errors.New("is a hardware monitor's log (as MSI Afterburner and HWiNFO write), which holds about one sample a second " +
	"and no frames; record with PresentMon, CapFrameX or MangoHud")

// isSampled reports whether the names come from a hardware monitor's log. Afterburner's has a known title, and
// its header starts with "02". HWiNFO's header starts with a date and a time.
func isSampled(names []string) bool {
	hasOne := func(prefix string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
	}
	isDated := len(names) > 2 && (names[0] == "02" || names[0] == "2" || names[0] == "date" && names[1] == "time")
	return hasOne("hardwaremonitoringlog") || isDated && (hasOne("framerate") || hasOne("frametime"))
}

// whySummary returns an error if the columns are those of a tool's summary file.
func whySummary(names []string) error {
	has := func(spellings ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(spellings, name) })
	}
	switch {
	case has("01minfps") && has("97percentilefps"):
		return errors.New(`is MangoHud's summary, which holds no frames; open the log beside it, whose name lacks "summary"`)
	case has("avgfps", "averagefps", "averagefpsapplication") && len(names) > 2:
		return errors.New("is a summary (as FrameView and OCAT write), which holds no frames; open the per-frame log beside it")
	case has("frames") && has("min") && has("max") && has("avg"):
		return errors.New(`is Fraps's summary, which holds no frames; open the "frametimes" file beside it`)
	case len(names) == 1 && has("fps"):
		return errors.New(`holds sampled frame rates, not frames; from Fraps, open the "frametimes" file`)
	}
	return nil
}
