package process

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestOutputIsBoundedAndPlain(t *testing.T) {
	var output Output
	output.Add(strings.Repeat("old\n", 3*KeptLines) + "\x1b[1;31mred\x1b[0m\a\r\n10%\r99%\n" + strings.Repeat("é", longestLine))
	lines, count := output.Lines()
	want := []string{"red\uFFFD", "99%", strings.Repeat("é", longestLine/2) + "..."}
	if count != 3*KeptLines+3 || len(lines) != KeptLines || !slices.Equal(lines[KeptLines-3:], want) {
		t.Errorf("%d lines end with %q", count, lines[len(lines)-3:])
	}
}

func TestAFloodOfOutputDoesNotStayOnTheDisk(t *testing.T) {
	var output Output
	c, err := startCapture(&output, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	write := func(text string) {
		if _, err := c.writer.WriteString(text); err != nil {
			t.Fatal(err)
		}
	}
	write(strings.Repeat(strings.Repeat("x", captureChunk/2)+"\n", 2*mostCaptured/captureChunk+8))
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		info, err := c.writer.Stat()
		if err != nil || time.Now().After(deadline) {
			t.Fatal("the file was never emptied:", err)
		}
		if info.Size() == 0 {
			break
		}
	}
	write("the end")
	c.close()
	if lines, _ := output.Lines(); lines[len(lines)-1] != "the end" {
		t.Errorf("the last line is %.80q", lines[len(lines)-1])
	}
}

func TestALineReadsBackAsItWasWritten(t *testing.T) {
	line := Line{Dir: "/my games", Args: []string{"./it's", "", "~", "a && b", `"\`, "é"}}
	got, err := ParseLine(line.String())
	if err != nil || got.Dir != line.Dir || !slices.Equal(got.Args, line.Args) {
		t.Errorf("%s gave %q, %v", line, got.Args, err)
	}
}
