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

// styled gives a style to the lines that write adds. It is applied last, so that it upsets no column.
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

// coloredFor returns the sheet's text as it is, unless it goes to a terminal that takes colour.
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
