// Package summary gathers all that is said of one run: its figures, zones, notes and findings.
package summary

import (
	"context"

	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/zones"
	"github.com/loopscope/loopscope/loopcore"
)

// RecordingFormat is the Format of our own files.
const RecordingFormat = "loopscope recording"

// Summary is of one run. Its JSON is a promise to users.
type Summary struct {
	Format      string            `json:"format,omitempty"`
	Application string            `json:"application,omitempty"`
	Warning     string            `json:"warning,omitempty"`
	System      map[string]string `json:"system,omitempty"`
	// Overview is what Describe gives. Only a file's summary has it.
	Overview []string `json:"overview,omitempty"`
	stats.Figures
	captures.Display
	// Judder is the loop's or the capture's. It hides the field of that name in Figures.
	Judder *stats.Measure `json:"judder_ms,omitempty"`
	Zones  []zones.Cost   `json:"zones,omitempty"`
	findings.Notes
	Findings []findings.Finding `json:"findings"`
}

// Judged reports whether there was anything to look for findings in.
func (s *Summary) Judged() bool { return s.Frames > 0 && s.FPS.Known() }

// StallCount is the number of stalls in all the findings.
func (s *Summary) StallCount() (count int) {
	for _, f := range s.Findings {
		count += len(f.Stalls)
	}
	return count
}

// Tally takes a run's frames. The zero value is ready.
type Tally struct {
	Collector stats.Collector
	Analyzer  findings.Analyzer
	display   captures.DisplayTally
}

// Add takes the next frame.
func (t *Tally) Add(r *loopcore.Report) {
	t.Collector.Add(r)
	t.Analyzer.Add(r)
	t.display.Add(r)
}

// Summary ends the run, and tries to prove a fix for each finding.
func (t *Tally) Summary(ctx context.Context, subject findings.Subject) Summary {
	s := Summary{
		Figures: t.Collector.Figures(), Display: t.display.Display(),
		Findings: t.Analyzer.Findings(), Notes: t.Analyzer.Notes(), Zones: t.Analyzer.Zones(),
	}
	if !subject.Scene {
		s.Figures = s.OfUnseenDrawing()
	}
	if s.LoopFigures != nil {
		s.Judder = &s.JudderMS
	} else if s.MeanJudderMS != nil {
		s.Judder = new(stats.Measure(*s.MeanJudderMS))
	}
	findings.Prove(ctx, s.Findings, subject)
	return s
}

// OfFile is Summary for the frames of a file, with what the file says of itself.
func (t *Tally) OfFile(ctx context.Context, f *framefile.File) Summary {
	s := t.Summary(ctx, findings.Subject{Scene: f.OfScene()})
	s.Warning = f.Warning()
	s.Overview = s.Describe()
	if f.Recording != nil {
		s.Format = RecordingFormat
		s.Application = f.Recording.Title
		return s
	}
	s.Format = f.Capture.Format
	s.Application = f.Stream.Application
	s.Texts = append(s.Texts, f.Stream.Notes...)
	for _, fact := range f.Capture.System {
		if s.System == nil {
			s.System = map[string]string{}
		}
		s.System[fact.Name] = fact.Value
	}
	return s
}
