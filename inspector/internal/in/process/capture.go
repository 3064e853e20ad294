package process

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"
)

// A game whose output is captured writes to an unnamed temporary file, which we read as it grows. With a pipe, the game
// would block whenever we fell behind, and would get SIGPIPE if we died.

const (
	// capturePoll is how often the file is read. It is about two frames of the inspector's window.
	capturePoll = 30 * time.Millisecond
	// mostCaptured is the size at which the file is emptied. Output written at that very instant is lost, so the size
	// is large enough to make that rare.
	mostCaptured = 16 << 20
	// captureChunk is how much is read at once. A longer line is split.
	captureChunk = 64 << 10
)

// LineBufferedVariable asks the preloaded probe to flush standard output at each
// line. C's library does that for a terminal, but not for a file.
const LineBufferedVariable = "LOOPSCOPE_LINE_BUFFERED"

// unbufferedVariables turn off output buffering in the game, so that each line arrives as soon as it is printed.
var unbufferedVariables = []string{LineBufferedVariable + "=1", "PYTHONUNBUFFERED=1"}

// capture copies what a game prints to an Output and to the echo writer.
type capture struct {
	writer  *os.File // The game gets this end.
	reader  *os.File
	hasName bool // The file must be removed later, because Windows cannot remove an open file.
	output  *Output
	echo    io.Writer

	closing chan struct{}
	working sync.WaitGroup

	// Only the goroutine that reads the file uses these.
	offset     int64
	unfinished []byte // This is the start of a line whose line break has not arrived.
}

func startCapture(output *Output, echo io.Writer) (*capture, error) {
	reader, err := os.CreateTemp("", "loopscope-output-")
	if err != nil {
		return nil, err
	}
	writer, err := os.OpenFile(reader.Name(), os.O_WRONLY|os.O_APPEND, 0)
	hasName := os.Remove(reader.Name()) != nil
	if err != nil {
		reader.Close()
		return nil, err
	}
	c := &capture{writer: writer, reader: reader, hasName: hasName, output: output, echo: echo, closing: make(chan struct{})}
	c.working.Go(c.follow)
	return c, nil
}

func (c *capture) follow() {
	ticker := time.NewTicker(capturePoll)
	defer ticker.Stop()
	buffer := make([]byte, captureChunk)
	lastOutputAt := time.Now()
	for {
		select {
		case <-c.closing:
			c.readNewOutput(buffer)
			c.finishLine()
			return
		case <-ticker.C:
		}
		// A prompt, or the last output before a crash, may never get a line break. Show it anyway after this long.
		const lineWait = 500 * time.Millisecond
		if c.readNewOutput(buffer) {
			lastOutputAt = time.Now()
		} else if time.Since(lastOutputAt) > lineWait {
			c.finishLine()
		}
	}
}

// readNewOutput reads to the end of the file, and reports whether there was anything new.
func (c *capture) readNewOutput(buffer []byte) bool {
	size := c.size()
	if size < c.offset {
		c.offset = 0 // A shell script has truncated the file, as "echo >/dev/stderr" does.
	}
	hasNewOutput := size > c.offset
	for c.offset < mostCaptured {
		count, err := c.reader.ReadAt(buffer, c.offset)
		c.offset += int64(count)
		c.take(buffer[:count])
		if err != nil {
			return hasNewOutput
		}
	}
	c.empty(buffer)
	return true
}

// empty truncates the file. It first reads the newest bytes, and adds a notice to the output if it skips any older
// bytes.
func (c *capture) empty(buffer []byte) {
	from := max(c.offset, c.size()-int64(len(buffer)))
	count, _ := c.reader.ReadAt(buffer, from) // The end of the file is expected.
	isEmptied := c.reader.Truncate(0) == nil
	if from > c.offset {
		c.take([]byte("\n[loopscope left out some output here, as it came too fast]\n"))
	}
	c.take(buffer[:count])
	c.offset = from + int64(count)
	if isEmptied {
		c.offset = 0
	}
}

func (c *capture) size() int64 {
	info, err := c.reader.Stat()
	if err != nil {
		return c.offset
	}
	return info.Size()
}

func (c *capture) take(data []byte) {
	if len(data) == 0 {
		return
	}
	_, _ = c.echo.Write(data) // The window shows the lines even if our own standard error has gone.
	c.unfinished = append(c.unfinished, data...)
	if end := bytes.LastIndexByte(c.unfinished, '\n'); end >= 0 {
		c.output.Add(string(c.unfinished[:end]))
		c.unfinished = append(c.unfinished[:0], c.unfinished[end+1:]...)
	}
	if len(c.unfinished) >= captureChunk {
		c.finishLine()
	}
}

func (c *capture) finishLine() {
	if len(c.unfinished) > 0 {
		c.output.Add(string(c.unfinished))
		c.unfinished = c.unfinished[:0]
	}
}

// close reads the remaining output, and then releases the file.
func (c *capture) close() {
	close(c.closing)
	c.working.Wait()
	c.writer.Close()
	c.reader.Close()
	if c.hasName {
		_ = os.Remove(c.reader.Name()) // A child of the game may still hold it.
	}
}
