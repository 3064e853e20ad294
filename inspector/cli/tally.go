package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/files"
	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/inspector/internal/plain"
	"github.com/loopscope/loopscope/inspector/internal/stats"
	"github.com/loopscope/loopscope/loopcore"
)

// result is what a command says of one run. Its JSON is a promise to users.
type result struct {
	Loop         string   `json:"loop,omitempty"`
	Lane         string   `json:"lane,omitempty"`
	Format       string   `json:"format,omitempty"`
	Application  string   `json:"application,omitempty"`
	Streams      []stream `json:"streams,omitempty"`
	UnusableRows int      `json:"unusable_rows,omitempty"`
	Warning      string   `json:"warning,omitempty"`
	stats.Figures
	Findings []findings.Finding `json:"findings"`
	Replay   *verdict           `json:"replay,omitempty"`

	heading, footer string
	histogram       *stats.Histogram
}

type stream struct {
	Application string `json:"application"`
	Process     string `json:"process"`
	SwapChain   string `json:"swap_chain"`
	Frames      int    `json:"frames"`
	Taken       bool   `json:"taken"`
}

// tally takes a run's frames, for its result.
type tally struct {
	collector stats.Collector
	analyzer  findings.Analyzer
}

func (t *tally) add(r *loopcore.Report) {
	t.collector.Add(r)
	t.analyzer.Add(r)
}

func (t *tally) result(ctx context.Context, subject findings.Subject) result {
	r := result{Figures: t.collector.Figures(), Findings: t.analyzer.Findings()}
	findings.Prove(ctx, r.Findings, subject)
	return r
}

func (t *tally) fileResult(ctx context.Context, f *files.File) result {
	r := t.result(ctx, findings.Subject{Scene: f.Recording != nil && f.Recording.Title == ""})
	if r.Warning = f.Warning(); f.Recording != nil {
		r.Format, r.Application = "loopscope recording", f.Recording.Title
		r.heading = strings.TrimSuffix(fmt.Sprintf("%s: a recording of %s", f.Path, r.Application), " of ")
		return r
	}
	r.Format, r.Application, r.UnusableRows = f.Capture.Format, f.Stream.Application, f.Capture.Unusable
	r.heading = fmt.Sprintf("%s: a capture, in the %s format", f.Path, r.Format)
	if r.Application != "" {
		r.heading += "\nTaking " + plain.Line(f.Stream.String())
	}
	for i, s := range f.Capture.Streams {
		r.Streams = append(r.Streams, stream{s.Application, s.Process, s.SwapChain, len(s.Intervals), s == f.Stream})
		if s != f.Stream && i < 30 {
			r.heading += "\n  also " + plain.Line(s.String())
		}
	}
	if n := len(r.Streams); n > 1 {
		r.heading += fmt.Sprintf("\n--process picks another of the %d streams.", n)
	}
	return r
}
