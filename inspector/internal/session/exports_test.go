package session

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/judge/diff"
	"github.com/loopscope/loopscope/loopcore"
)

func (s *Session) export(t *testing.T, format Format, path string) {
	t.Helper()
	must(t, s.Exports.Write(format, path, false))
	s.await(t, "the export", func() bool { return !s.Exports.Writing() })
	if notice := s.Notices.Last(); notice.IsError {
		t.Fatal(notice.Text)
	}
}

func TestEachExportIsOfItsFormatAndNoneReplacesTheFileOnView(t *testing.T) {
	t.Chdir(t.TempDir())
	s := start(t, Options{Flags: loopcore.Patch{"clock": "modelled"}})
	s.await(t, "frames", func() bool { return s.tick() > 10 })
	for format, mark := range map[Format]string{Report: "<!doctype html>", Picture: "\x89png", CSV: "frame,", Trace: "traceevents", Recording: ""} {
		s.export(t, format, "out")
		data, err := os.ReadFile("out" + string(format))
		must(t, err)
		if !strings.Contains(strings.ToLower(strings.ToValidUTF8(string(data), "")), strings.ToValidUTF8(mark, "")) {
			t.Errorf("%s starts with %.40q", format, data)
		}
	}
	must(t, s.Files.Open("out.csv"))
	s.await(t, "the file", func() bool { return s.Files.Shown() != nil })
	if err := s.Exports.Write(CSV, "out.csv", true); err == nil {
		t.Error("the file on view may be replaced")
	}
}

func TestTwoRunsAtDifferentRatesShareAnAxisOfTime(t *testing.T) {
	t.Chdir(t.TempDir())
	// Both have a stall at 10 s, and the first lasts longer.
	must(t, os.WriteFile("before.csv", []byte(strings.Repeat("20\n", 500)+"100\n"+strings.Repeat("20\n", 1000)), 0o644))
	must(t, os.WriteFile("after.csv", []byte(strings.Repeat("10\n", 1000)+"100\n"+strings.Repeat("10\n", 1000)), 0o644))
	s := start(t, Options{Before: "before.csv", After: "after.csv"})
	c := s.Files.Comparison()
	if c.Verdict != diff.Better || len(s.Run.Lanes()) != 2 {
		t.Fatalf("%+v", c.Result)
	}
	var ends [2]int64
	for i := range c.Sides {
		h := &c.Sides[i].BySlot
		_, ends[i] = h.Bounds()
		if at := time.Duration(h.Summary(h.Bounds()).Worst) * c.Slot; at != 10*time.Second {
			t.Errorf("side %d has its stall at %v", i, at)
		}
	}
	if ends[0] != ends[1] {
		t.Errorf("the axes have %v slots", ends)
	}
	s.export(t, Report, "change.html")
	s.Game.Leave()
	if s.Files.Comparison() != nil {
		t.Error("the comparison outlives its source")
	}
}
