package tune

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/loopcore"
)

// Profiler measures what a game's updates and renders cost, from its frames. The zero value is ready.
type Profiler struct {
	// The caller may give Analyzer the game's settings before adding the first frame.
	Analyzer findings.Analyzer

	log costLog
}

// Profile has the measurements of a game that a search needs.
type Profile struct {
	// Settings has the mean update_cost and render_cost, and any cap.
	Settings loopcore.Patch
	// Costs is nil if the game did not report its update times.
	Costs *Costs
	// Trial is nil unless other rates were tried on the game.
	Trial *trial.Trial
}

// Add takes the next frame.
func (p *Profiler) Add(r *loopcore.Report) {
	p.Analyzer.Add(r)
	p.AddCosts(&r.Frame)
}

// AddCosts is like Add, but records only the update costs. It is much faster.
func (p *Profiler) AddCosts(f *loopcore.Frame) { p.log.add(f) }

// Profile returns the measurements so far. It sorts the costs, which is slow for a long run. If withScene is
// set, the Settings also include the scene and its parameters.
func (p *Profiler) Profile(withScene bool) Profile {
	return Profile{Settings: p.Analyzer.Game(withScene), Costs: p.log.ranked()}
}

// ProfileOfCapture returns the mean update cost in a capture, assuming one update per frame. The result is empty
// if the capture has no update times.
func ProfileOfCapture(stream *captures.Stream) Profile {
	if stream == nil || stream.MeanUpdateTime() == 0 {
		return Profile{}
	}
	return Profile{Settings: loopcore.Patch{"update_cost": findings.CostText(stream.MeanUpdateTime())}}
}

// CostsIn returns the cost of each update in the frames.
func CostsIn(frames []loopcore.Frame) []time.Duration {
	var log costLog
	for i := range frames {
		log.add(&frames[i])
	}
	return log.costs
}
