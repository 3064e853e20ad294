package captures

import (
	"fmt"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

func chosenStream(t *testing.T, text string) (*Capture, *Stream) {
	t.Helper()
	c, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	s, err := c.Choose("")
	if err != nil {
		t.Fatal(err)
	}
	return c, s
}

// runsOf writes a stream's frame times, or one of its watches, as in "3×10 50 2×10". An unknown value is "?".
func runsOf(t *testing.T, s *Stream, watch string) string {
	t.Helper()
	var values []string
	err := s.Each(func(r *loopcore.Report) {
		value := "?"
		if watch == "" {
			value = readable.Rounded(readable.MS(r.Interval), 1)
		}
		for _, w := range r.Watches {
			if w.Name == watch {
				value = readable.Rounded(w.Value, 1)
			}
		}
		values = append(values, value)
	})
	if err != nil {
		t.Fatal(err)
	}
	var runs []string
	for len(values) > 0 {
		count := 1
		for count < len(values) && values[count] == values[0] {
			count++
		}
		runs = append(runs, strings.TrimPrefix(fmt.Sprintf("%d×%s", count, values[0]), "1×"))
		values = values[count:]
	}
	return strings.Join(runs, " ")
}

// expectFrames wants no notes if the given part of one is empty.
func expectFrames(t *testing.T, text, frames, note string) {
	t.Helper()
	c, s := chosenStream(t, text)
	notes := strings.Join(s.Notes, " ")
	if got := runsOf(t, s, ""); got != frames || !strings.Contains(notes, note) || note == "" && notes != "" || c.Unusable > 0 {
		t.Errorf("got %s, %q, %q; want %s, %q", got, notes, c.Warning(), frames, note)
	}
}
