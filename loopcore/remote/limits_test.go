package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/loopscope/loopscope/loopcore"
)

// streamConn is a connection that can only be read.
type streamConn struct {
	net.Conn
	stream io.Reader
}

func (c streamConn) Read(p []byte) (int, error) { return c.stream.Read(p) }

// readLines returns a stream's messages, and the error that ended them.
func readLines(stream io.Reader) (lines []string, err error) {
	ch := newLineChannel(streamConn{stream: stream})
	for {
		line, err := ch.read()
		if err != nil {
			return lines, err
		}
		lines = append(lines, string(line))
	}
}

// linesIn finds the messages of a whole stream in the plainest way.
func linesIn(stream string) (lines []string) {
	for line := range strings.Lines(stream) {
		isCutShort := !strings.HasSuffix(line, "\n") && !json.Valid([]byte(line))
		line = strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark))
		if line != "" && !isCutShort {
			lines = append(lines, line)
		}
	}
	return lines
}

// hearLines reads messages as the server does, and returns the frames up to the first error.
func hearLines(lines []string) (frames []*loopcore.Report, err error) {
	if len(lines) == 0 {
		return nil, nil
	}
	if _, err := readOpening([]byte(lines[0])); err != nil {
		return nil, err
	}
	game := new(decoder)
	if err := game.hello([]byte(lines[0])); err != nil {
		return nil, err
	}
	handler := Handler{Frame: func(r *loopcore.Report) { frames = append(frames, r) }}
	for _, line := range lines[1:] {
		if err := game.dispatch([]byte(line), handler); err != nil {
			return frames, err
		}
	}
	return frames, nil
}

const leastHello = `{"type":"hello","version":1}`

// FuzzLines gives the line transport a whole connection's bytes.
func FuzzLines(f *testing.F) {
	f.Add(leastHello + "\n" + `{"type":"frames","frames":[{"time_ns":1e6},{"time_ns":2e6,"updates":1,"step_s":0.02}]}` + "\n" + `{"type":"bye"}`)
	f.Add(byteOrderMark + leastHello + "\r\n\r\n" + `{"type":"frames","frames":{}}` + "\r\n" + `{"type":"fra`)
	f.Add(`{"type":"hello","version":1,"can":["set"],"status":{"settings":{"step":"1/60","slow":2}}}
{"type":"frames","frames":[{"frame":5,"tick":9,"interval_ns":16e6,"flags":64,"alpha":0.5},{"frame":9,"game_ns":1e9}]}
{"type":"status","status":{"paused":true,"params":[{"name":"p","value":1}]}}
{"type":"frames","frames":[{"frame":6,"flags":8,"missed":1,"zones":[{"name":"z","length_ns":5}],"events":[{"kind":3,"name":"a"}]}]}
`)
	f.Fuzz(func(t *testing.T, stream string) {
		want := linesIn(stream)
		for _, reader := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			lines, err := readLines(reader)
			if !slices.Equal(lines, want) || !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("the lines are %q, ending with %v; want %q", lines, err, want)
			}
		}
		frames, err := hearLines(want)
		if _, isRefusal := errors.AsType[refusal](err); err != nil && !isRefusal && !errors.Is(err, errBye) {
			t.Fatalf("the game would be told no reason for %v", err)
		}
		for _, r := range frames {
			sent := encodeFrame(r)
			again, err := new(frameDecoder).decode(sent)
			if err != nil {
				t.Fatalf("%+v was taken in, and cannot be sent on: %v", r, err)
			}
			if resent := encodeFrame(again); !bytes.Equal(sent, resent) {
				t.Fatalf("%s became %s", sent, resent)
			}
		}
	})
}

func TestALineMayBeAsLongAsTheLimitAndNoLonger(t *testing.T) {
	longest := strings.Repeat("x", maxMessage)
	for _, ending := range []string{"\n", "\r\n"} {
		if lines, err := readLines(strings.NewReader(longest + ending)); len(lines) != 1 {
			t.Errorf("with %q, a line at the limit gives %v", ending, err)
		}
		if _, err := readLines(strings.NewReader(longest + "x" + ending)); !errors.Is(err, errTooLarge) {
			t.Errorf("with %q, a line over the limit gives %v", ending, err)
		}
	}
}

func TestALineIsRefusedWithoutWaitingForItsEnd(t *testing.T) {
	stream := strings.NewReader(strings.Repeat("x", 2*maxMessage))
	_, err := readLines(stream)
	if read := 2*maxMessage - stream.Len(); !errors.Is(err, errTooLarge) || read > maxMessage+len("\r\n") {
		t.Errorf("after %d bytes: %v", read, err)
	}
}

func listOf(item string, count int) string {
	return "[" + strings.Repeat(item+",", count-1) + item + "]"
}

func allocatedBy(work func()) (byteCount uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestAnOverlongListIsRefusedBeforeItIsBuilt(t *testing.T) {
	items := listOf("{}", mostListItems+1)
	for field, data := range map[string]string{
		"frames[0]: zones":  `{"type":"frames","frames":[{"zones":` + items + `}]}`,
		"frames[0]: events": `{"type":"frames","frames":[{"events":` + items + `}]}`,
		"status.params":     `{"type":"status","status":{"params":` + items + `}}`,
	} {
		var err error
		allocated := allocatedBy(func() { err = new(decoder).dispatch([]byte(data), Handler{}) })
		if err == nil || !strings.Contains(err.Error(), field+" is over the limit of 131072 items") {
			t.Errorf("%s: %v", field, err)
		}
		// The message is copied a few times. To build the list takes a hundred times its size.
		const mostCopies = 10
		if allocated > mostCopies*uint64(len(data)) {
			t.Errorf("%s: %d bytes took %d to refuse", field, len(data), allocated)
		}
	}
}

func TestAListMayBeAsLongAsTheLimit(t *testing.T) {
	r := decodeFrames(t, `"events":`+listOf(`{"kind":1,"value":0}`, mostListItems))[0]
	if len(r.Events) != mostListItems {
		t.Errorf("it has %d events", len(r.Events))
	}
}

func TestLongNamesAreCutAtAWholeCharacter(t *testing.T) {
	name := strings.Repeat("€", longestDetailName)
	named := `[{"kind":3,"name":"` + name + `"}]`
	r := decodeFrames(t, `"zones":`+named+`,"watches":`+named+`,"events":`+named)[0]
	want := strings.Repeat("€", longestDetailName/len("€"))
	for _, got := range []string{r.Zones[0].Name, r.Watches[0].Name, r.Events[0].Name} {
		if got != want {
			t.Errorf("a name has %d bytes, want %d", len(got), len(want))
		}
	}
}
