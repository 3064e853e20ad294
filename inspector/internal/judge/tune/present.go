package tune

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Verdict returns "fits" for a candidate that works, and otherwise the reasons why it fails.
func (c Candidate) Verdict() string {
	if c.Works {
		return "fits"
	}
	return strings.Join(c.faults(), ", ")
}

// faults lists every reason why a candidate does not work.
func (c Candidate) faults() []string {
	if fits(c) && !c.Works {
		return []string{"overruns"}
	}
	limits := c.Fails
	if len(c.Findings) > 0 {
		limits = limits[1:] // Drop "findings", because the findings are listed by ID.
	}
	return slices.Concat(c.Findings, limits)
}

// hertzList writes rates as "30, 60 and 120 Hz".
func hertzList(rates []float64) string {
	var numbers []string
	for _, rate := range rates {
		numbers = append(numbers, fmt.Sprintf("%.6g", rate))
	}
	return readable.List(numbers) + " Hz"
}

// milliseconds writes a cost, with three significant digits if it is small.
func milliseconds(d time.Duration) string {
	if d > 0 && d < time.Microsecond {
		return "under 0.001 ms"
	}
	if d >= 100*time.Millisecond {
		return fmt.Sprintf("%.0f ms", readable.MS(d))
	}
	return fmt.Sprintf("%.3g ms", readable.MS(d))
}

// Progress returns the fraction of the search that is done, from 0 to 1. Any goroutine may call it.
func (o *Options) Progress() float64 {
	share := float64(o.done.Load()) / float64(max(o.total.Load(), 1))
	return min(share, 1)
}

// Table lays out the best candidate for each rate, on its worst display.
func (o *Options) Table(r Result) (header []string, rows [][]string) {
	header = []string{"rate Hz", "loop", "blend", "judder ms", "latency ms", "core %", "lost %", "verdict"}
	if o.Server {
		header[3] = "overruns %"
	}
	for _, c := range r.Candidates {
		unevenness := c.JudderMS
		if o.Server {
			unevenness = c.OverrunPercent
		}
		row := []string{
			fmt.Sprintf("%.6g", c.RateHz), c.Loop, string(c.Blend), fmt.Sprintf("%.2f", unevenness), fmt.Sprintf("%.1f", c.LatencyMS),
			fmt.Sprintf("%.1f", c.CPUPercent), fmt.Sprintf("%.1f", c.LostPercent), c.Verdict(),
		}
		if o.Trial != nil {
			tried, _ := o.Trial.At(c.RateHz)
			row = slices.Insert(row, 1, tried.UpdateMS.Text("%.3f"))
		}
		rows = append(rows, row)
	}
	if o.Trial != nil {
		header = slices.Insert(header, 1, "update ms")
	}
	return header, rows
}

// Preset returns the searched setup as a preset, with settings applied on top. The reason becomes its description.
func (o *Options) Preset(settings loopcore.Patch, reason string) presets.Preset {
	all := o.Setup.Shared().With(settings)
	if o.Trial != nil {
		// These settings make a loop burn CPU time to imitate a game. A real game already spends that time, so
		// it would pay twice.
		delete(all, "update_cost")
		delete(all, "render_cost")
	}
	return presets.Preset{Title: "Tuned", Description: reason, Settings: all}
}

// Cost returns a sentence that says which update cost the search used.
func (o *Options) Cost() string {
	switch {
	case o.Costs != nil && o.Trial != nil && o.Trial.IsCostEstimated:
		return fmt.Sprintf("An update is estimated to cost %s. The estimate comes from how much longer frames took at higher rates.", milliseconds(o.Costs.mean))
	case o.Costs != nil && o.Trial != nil:
		return fmt.Sprintf("Updates were timed at each rate. At %s, an update costs %s.", readable.Hertz(o.Trial.OwnHz), milliseconds(o.Costs.mean))
	case o.Costs != nil:
		return fmt.Sprintf("The model replays the times of %s: the mean is %s, and the slowest took %s.",
			readable.Count(len(o.Costs.inOrder), "measured update"), milliseconds(o.Costs.mean), milliseconds(o.Costs.worst()))
	case o.IsCostAssumed():
		return "The cost of an update is unknown, and is assumed to be 0."
	default:
		return fmt.Sprintf("Every update is assumed to cost %s, with no spikes.", milliseconds(o.meanCost()))
	}
}
