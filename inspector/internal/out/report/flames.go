package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// sampledStall is the worst stall of a finding, with its sampled stacks converted to zones.
type sampledStall struct {
	frame int64
	where string
	zones []loopcore.Zone
}

func (k *graphData) keepSampledStall(r *loopcore.Report, run Run) {
	if len(r.Stacks) == 0 {
		return
	}
	for _, f := range run.Findings {
		isShown := func(s sampledStall) bool { return s.where == f.Where }
		if f.Stack == nil || f.First != r.Index || slices.ContainsFunc(k.sampled, isShown) {
			continue
		}
		profile, _ := stacks.Decode(r.Stacks)
		k.sampled = append(k.sampled, sampledStall{r.Index, f.Where, profile.BriefZones()})
	}
}

// sampledStacks returns a section with a flame chart for each cause of stalls that sampling found.
func sampledStacks(all ...named) []section {
	s := section{Heading: "Sampled stacks"}
	for _, k := range all {
		for _, stall := range k.sampled {
			title := fmt.Sprintf("%sFrame %d, sampled: %s", k.prefix, stall.frame, safe(stall.where, mostLabelLetters))
			s.Charts = append(s.Charts, flameChart(title, loopcore.Report{Zones: stall.zones})...)
		}
	}
	if len(s.Charts) == 0 {
		return nil
	}
	return []section{s}
}

func (k named) flame() []graph {
	return flameChart(fmt.Sprintf("%sFrame %d, the longest after start-up", k.prefix, k.worst.Index), k.worst)
}

// flameChart returns nothing for a frame with no zones.
func flameChart(title string, r loopcore.Report) []graph {
	// Only the longest zones are drawn. Thousands of thin boxes would make the page large, and could not be read.
	const mostZones = 300
	const deepest = 16
	const rowHeight = loopcore.TextHeight + 4
	r.Zones = slices.DeleteFunc(slices.Clone(r.Zones), func(z loopcore.Zone) bool { return z.Depth > deepest })
	slices.SortStableFunc(r.Zones, func(a, b loopcore.Zone) int { return cmp.Compare(b.Length, a.Length) })
	r.Zones = r.Zones[:min(len(r.Zones), mostZones)]
	if len(r.Zones) == 0 {
		return nil
	}
	var depth int
	for i, z := range r.Zones {
		r.Zones[i].Name = safe(z.Name, mostLabelLetters)
		depth = max(depth, z.Depth)
	}
	g := drawn(title, func(width float64) []*loopcore.Canvas {
		c := &loopcore.Canvas{Width: width, Height: float64(depth+4) * rowHeight}
		chart.Flame(c, &r, title, -1, -1)
		return []*loopcore.Canvas{c}
	})
	g.Caption = "Time runs from left to right. Each box is a zone or a function, and the boxes under it ran inside it. A narrow box has no room for its name."
	return []graph{g}
}
