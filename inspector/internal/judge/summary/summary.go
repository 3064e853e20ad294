// Package summary gathers everything that is reported about one run: its figures, zones, notes and findings.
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

// Summary describes one run. Its JSON is a public format, and must stay compatible.
type Summary struct {
	Format      string            `json:"format,omitempty"`
	Application string            `json:"application,omitempty"`
	Warning     string            `json:"warning,omitempty"`
	System      map[string]string `json:"system,omitempty"`
	// Overview holds the result of Describe. It is set only in the summary of a file.
	Overview []string `json:"overview,omitempty"`
	stats.Figures
	captures.Display
	// Judder comes from the loop, or else from the capture. In JSON it replaces the judder_ms field of Figures.
	Judder *stats.Measure `json:"judder_ms,omitempty"`
	Zones  []zones.Cost   `json:"zones,omitempty"`
	findings.Notes
	Findings []findings.Finding `json:"findings"`
}

// Judged reports whether the run has frames with known times, so that findings could be looked for.
func (s *Summary) Judged() bool { return s.Frames > 0 && s.FPS.Known() }

// StallCount is the number of stalls in all the findings.
func (s *Summary) StallCount() (count int) {
	for _, f := range s.Findings {
		count += len(f.Stalls)
	}
	return count
}

// Tally collects a run's frames for a Summary. The zero value is ready to use.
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

// OfFile is like Summary, for the frames of a file. It adds the file's format, application, warnings and system
// details.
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
