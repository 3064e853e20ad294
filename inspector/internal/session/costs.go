package session

import (
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/loopcore"
)

// MeasuredCosts returns what the selected lane's updates cost, for the tuner. It
// is nil where Tunable measures no cost: for a capture, and on the modelled clock.
func (d *Diagnosis) MeasuredCosts() *tune.Costs {
	about := d.run.About()
	modelled := about.RunsSetup && d.settings.Spec().Settings.Clock != loopcore.Live
	if about.TimesOnly || modelled {
		return nil
	}
	history := &d.run.Lane().History
	var log tune.CostLog
	first, end := history.Bounds()
	for at := first; at < end; at++ {
		report := history.Report(at)
		log.Add(&report.Frame)
	}
	return log.Costs()
}
