package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/presets"
)

// Verdict lists what a candidate fails on, or is "fits".
func (c Candidate) Verdict() string {
	if fits(c) {
		return "fits"
	}
	limits := c.Fails
	if len(c.Findings) > 0 {
		limits = limits[1:] // The first says only that there are findings.
	}
	return strings.Join(slices.Concat(c.Findings, limits), ", ")
}

// Progress returns the share of the search that is done. It is safe on any goroutine.
func (o *Options) Progress() float64 {
	return float64(o.done.Load()) / float64(max(o.total.Load(), 1))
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
		rows = append(rows, []string{
			fmt.Sprintf("%.6g", c.RateHz), c.Loop, string(c.Blend), fmt.Sprintf("%.2f", unevenness), fmt.Sprintf("%.1f", c.LatencyMS),
			fmt.Sprintf("%.1f", c.CPUPercent), fmt.Sprintf("%.1f", c.LostPercent), c.Verdict(),
		})
	}
	return header, rows
}

// Preset returns what was searched, with the recommendation on top.
func (o *Options) Preset(r Result) presets.Preset {
	return presets.Preset{Title: "Tuned", Description: r.Reason, Settings: o.Setup.Shared().With(r.Recommended)}
}

// Cost returns the update cost that the search assumed.
func (o *Options) Cost() string { return cmp.Or(o.Setup.Shared()["update_cost"], "0") }
