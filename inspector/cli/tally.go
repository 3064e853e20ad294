package cli

import (
	"context"
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/stats"
	"github.com/loopscope/loopscope/inspector/internal/judge/zones"
	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// result is what a command says of one run. Its JSON is a promise to users.
type result struct {
	Loop         string            `json:"loop,omitempty"`
	Lane         string            `json:"lane,omitempty"`
	Format       string            `json:"format,omitempty"`
	Application  string            `json:"application,omitempty"`
	Streams      []stream          `json:"streams,omitempty"`
	UnusableRows int               `json:"unusable_rows,omitempty"`
	Warning      string            `json:"warning,omitempty"`
	System       map[string]string `json:"system,omitempty"`
	stats.Figures
	captures.Display
	// Judder is the loop's or the capture's. It hides the field of that name in Figures.
	Judder *stats.Measure `json:"judder_ms,omitempty"`
	Zones  []zones.Cost   `json:"zones,omitempty"`
	findings.Notes
	Findings []findings.Finding `json:"findings"`
	Replay   *verdict           `json:"replay,omitempty"`
	// EarlierRuns is of the games that connected before this one.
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

// tally takes a run's frames, for its result.
type tally struct {
	collector stats.Collector
	analyzer  findings.Analyzer
	display   captures.DisplayTally
}

func (t *tally) add(r *loopcore.Report) {
	t.collector.Add(r)
	t.analyzer.Add(r)
	t.display.Add(r)
}

func (t *tally) result(ctx context.Context, subject findings.Subject) result {
	r := result{
		Figures: t.collector.Figures(), Display: t.display.Display(),
		Findings: t.analyzer.Findings(), Notes: t.analyzer.Notes(), Zones: t.analyzer.Zones(),
	}
	if !subject.Scene {
		r.Figures = r.OfUnseenDrawing()
	}
	if r.LoopFigures != nil {
		r.Judder = &r.JudderMS
	} else if r.MeanJudderMS != nil {
		r.Judder = new(stats.Measure(*r.MeanJudderMS))
	}
	findings.Prove(ctx, r.Findings, subject)
	return r
}

func (t *tally) fileResult(ctx context.Context, f *framefile.File) result {
	r := t.result(ctx, findings.Subject{Scene: f.OfScene()})
	r.Warning = f.Warning()
	r.heading = readable.Line(f.Path)
	if f.Recording == nil {
		r.describeCapture(f)
		return r
	}
	r.Format = "loopscope recording"
	r.Application = f.Recording.Title
	r.heading += ": a recording"
	if !f.OfScene() {
		r.heading += " of " + readable.Line(r.Application)
	}
	return r
}

// listedStreams keeps the list of streams to one screen. The JSON has them all.
const listedStreams = 30

func (r *result) describeCapture(f *framefile.File) {
	r.Format = f.Capture.Format
	r.Application = f.Stream.Application
	r.UnusableRows = f.Capture.Unusable
	r.heading += fmt.Sprintf(": a capture, in the %s format", r.Format)
	if f.Stream.IsLog() {
		r.heading = readable.Line(f.Path) + ": a log of frames and their updates"
	}
	if r.Application != "" {
		r.heading += "\nTaking " + readable.Line(f.Stream.String())
	}
	for _, fact := range f.Capture.System {
		if r.System == nil {
			r.System = map[string]string{}
		}
		r.System[fact.Name] = fact.Value
	}
	for i, s := range f.Capture.Streams {
		r.Streams = append(r.Streams, stream{
			Application: s.Application, Process: s.Process, SwapChain: s.SwapChain, Frames: len(s.Intervals), Taken: s == f.Stream,
		})
		if s != f.Stream && i < listedStreams {
			r.heading += "\n  also " + readable.Line(s.String())
		}
	}
	if n := len(r.Streams); n > 1 {
		r.heading += fmt.Sprintf("\n--process picks another of the %d streams.", n)
	}
}

// judged reports whether there was anything to look for findings in.
func (r *result) judged() bool { return r.Frames > 0 && r.FPS.Known() }
