package cli

import (
	"context"
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// result is what a command prints about one run. Users' scripts rely on its JSON fields, so keep them compatible.
type result struct {
	Loop string `json:"loop,omitempty"`
	Lane string `json:"lane,omitempty"`
	summary.Summary
	Streams      []stream       `json:"streams,omitempty"`
	UnusableRows int            `json:"unusable_rows,omitempty"`
	Replay       *replayVerdict `json:"replay,omitempty"`
	// EarlierRuns has the results of the games that connected before this one.
	EarlierRuns []result `json:"earlier_runs,omitempty"`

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

func fileResult(ctx context.Context, run *summary.Tally, f *framefile.File) result {
	r := result{Summary: run.OfFile(ctx, f), heading: readable.Line(f.Path)}
	if f.Recording == nil {
		r.describeCapture(f)
		return r
	}
	r.heading += ": a recording"
	if !f.OfScene() {
		r.heading += " of " + readable.Line(r.Application)
	}
	return r
}

// listedStreams keeps the list of streams to one screen. The JSON has them all.
const listedStreams = 30

func (r *result) describeCapture(f *framefile.File) {
	r.UnusableRows = f.Capture.Unusable
	r.heading += fmt.Sprintf(": a capture, in the %s format", r.Format)
	if f.Stream.IsLog() {
		r.heading = readable.Line(f.Path) + ": a log of frames and their updates"
	}
	if r.Application != "" {
		r.heading += "\nTaking " + readable.Line(f.Stream.String())
	}
	for i, s := range f.Capture.Streams {
		r.Streams = append(r.Streams, stream{
			Application: s.Application, Process: s.Process, SwapChain: s.SwapChain, Frames: s.Len(), Taken: s == f.Stream,
		})
		if s != f.Stream && i < listedStreams {
			r.heading += "\n  also " + readable.Line(s.String())
		}
	}
	if n := len(r.Streams); n > 1 {
		r.heading += fmt.Sprintf("\n--process picks another of the %d streams.", n)
	}
}
