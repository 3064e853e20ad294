package cli

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"
)

// style is the ANSI code of a line's colour and weight.
type style string

const (
	faultStyle  style = "1;31"
	passStyle   style = "1;32"
	doubtStyle  style = "1;33"
	boldStyle   style = "1"
	detailStyle style = "2"
	addedStyle  style = "32"
)

// styled sets the style of the lines that write adds. The escape codes are inserted after the columns are aligned,
// because they would count towards a cell's width.
func (s *sheet) styled(how style, write func()) {
	lineCount := func() int { return bytes.Count(s.Bytes(), []byte("\n")) }
	first := lineCount()
	write()
	if s.styles == nil {
		s.styles = map[int]style{}
	}
	for line := first; line < lineCount(); line++ {
		s.styles[line] = how
	}
}

// coloredFor adds the styles' escape codes to text if out is a terminal that supports colour. Otherwise it returns text
// unchanged.
func (s *sheet) coloredFor(out io.Writer, text string) string {
	if !takesColor(out) {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, how := range s.styles {
		lines[i] = "\x1b[" + string(how) + "m" + lines[i] + "\x1b[0m"
	}
	return strings.Join(lines, "\n")
}

func takesColor(out io.Writer) bool {
	file, isFile := out.(*os.File)
	// Windows's old console prints the codes as text. Windows Terminal sets this variable.
	isOldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !isOldConsole
}
