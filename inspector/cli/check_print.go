package cli

import (
	"encoding/json"
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// print writes JSON on one line, so that each game's result can be read as it comes.
func (f *checkFlags) print(r summary.Check, afterAnother bool) error {
	if f.printer.json {
		data, err := json.Marshal(r)
		if err == nil {
			_, err = f.cmd.OutOrStdout().Write(append(readable.JSON(data), '\n'))
		}
		return err
	}
	var s sheet
	if afterAnother {
		s.row()
	}
	if r.IsAssignment() {
		s.stages(r)
	} else {
		s.checked(r.Result)
	}
	return s.flush(f.cmd)
}

func (s *sheet) checked(r check.Result) {
	s.row(fmt.Sprintf("%s: %s", r.Game, r.Verdict))
	s.paragraph("", r.Summary)
	if r.TriedInput != "" {
		s.row()
		s.row("Nothing moved by itself, so it was played with:")
		s.row("  --input " + shellWord(r.TriedInput))
	}
	if len(r.Displays) > 0 {
		s.row()
		s.row("display", "fps", "speed", "moves/s", "judder ms", "other speeds")
	}
	for _, d := range r.Displays {
		s.row(fmt.Sprintf("%g Hz", d.Refresh), fmt.Sprintf("%.1f", d.FPS), d.Speed.Text("x%.2f"),
			d.MovesPerS.Text("%.1f"), d.JudderMS.Text("%.2f"), d.OtherSpeeds())
	}
	if r.Verdict == check.Unknown {
		s.warnings(r.Warnings)
		return
	}
	s.row()
	s.findings(r.Findings)
	if len(r.Findings) > 0 {
		s.row()
	}
	if !findings.Has(r.Findings, findings.Leap) {
		s.paragraph("", r.Stall.Text)
	}
	s.warnings(r.Warnings)
	s.paragraph("", fmt.Sprintf("This covers only the scene from %.4g s to %.4g s. To judge another, give --input or --start.",
		r.StartS, r.StartS+r.DurationS))
}

func (s *sheet) warnings(warnings []string) {
	for _, warning := range warnings {
		s.paragraph("", "Warning: "+warning)
	}
}
