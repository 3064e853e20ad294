package tune

import (
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/loopcore"
)

// Profiler measures what a game's updates and renders cost, from its frames. The zero value is ready.
type Profiler struct {
	// Analyzer may be told the game's settings before the first frame.
	Analyzer findings.Analyzer

	log            costLog
	hasUpdateTimes bool
}

// Profile is what a search needs to know of a game that has run.
type Profile struct {
	// Settings has the mean update_cost and render_cost, and any cap.
	Settings loopcore.Patch
	// Costs is nil if the game told no cost.
	Costs *Costs
	// HasUpdateTimes is false if all of the game's work counts as rendering.
	HasUpdateTimes bool
}

// Add takes the next frame.
func (p *Profiler) Add(r *loopcore.Report) {
	p.Analyzer.Add(r)
	p.AddCosts(&r.Frame)
}

// AddCosts takes the next frame for the Costs alone, which is far quicker than Add.
func (p *Profiler) AddCosts(f *loopcore.Frame) {
	p.log.add(f)
	p.hasUpdateTimes = p.hasUpdateTimes || f.Updates > 0 || f.Update > 0
}

// Profile sorts the costs, which is slow for a long run. If asked, its Settings
// also name the scene and its parameters.
func (p *Profiler) Profile(withScene bool) Profile {
	return Profile{Settings: p.Analyzer.Game(withScene), Costs: p.log.ranked(), HasUpdateTimes: p.hasUpdateTimes}
}
