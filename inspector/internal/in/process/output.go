package process

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

const (
	// KeptLines is how many lines an Output keeps: enough for a long stack trace and the log before it.
	KeptLines = 2000
	// longestLine, in bytes, is several times the width of a window.
	longestLine = 1000
)

// terminalEscape matches the sequences that set a colour, move the cursor, or give a title or a link.
var terminalEscape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[ -/]*[0-~])`)

// Output is the last lines that a game wrote. The zero value is empty, and its
// methods are safe on any goroutine.
type Output struct {
	mu    sync.Mutex
	lines []string
	count int64
}

// Add takes one line or several, with no line break at the end.
func (o *Output) Add(text string) {
	lines := strings.Split(text, "\n")
	count := len(lines)
	lines = lines[max(count-KeptLines, 0):]
	for i, line := range lines {
		lines[i] = plainLine(line)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.count += int64(count)
	o.lines = append(o.lines, lines...)
	o.lines = o.lines[max(len(o.lines)-KeptLines, 0):]
}

// Lines returns the kept lines, and the number of lines added since the start. Later calls to Add do not change the
// slice.
func (o *Output) Lines() (lines []string, count int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clip(o.lines), o.count
}

// plainLine returns what a terminal would show of a line.
func plainLine(line string) string {
	// A progress bar redraws itself with carriage returns. Keep only its last state.
	line = strings.TrimRight(line, "\r")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	if strings.Contains(line, "\x1b") {
		line = terminalEscape.ReplaceAllString(line, "")
	}
	line = strings.ReplaceAll(line, "\t", "    ")
	if len(line) > longestLine {
		line = strings.ToValidUTF8(line[:longestLine], "") + "..."
	}
	// Clone the line, so that it does not keep the whole original text in memory.
	return strings.Clone(readable.Line(line))
}
