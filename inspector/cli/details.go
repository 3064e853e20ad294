package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/judge/zones"
	"github.com/loopscope/loopscope/inspector/internal/out/readable"
)

// These are the parts of a report that only some runs have.

func (s *sheet) system(facts map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		s.row(name, facts[name])
	}
	if len(facts) > 0 {
		s.row()
	}
}

func (s *sheet) display(r result) {
	if r.DisplayedFPS != nil {
		text := fmt.Sprintf("%.2f fps", *r.DisplayedFPS)
		if *r.NeverShown > 0 {
			text += fmt.Sprintf("; %s never reached the display", readable.Count(*r.NeverShown, "frame"))
		}
		if r.Generated > 0 {
			text += fmt.Sprintf("; the driver generated %s", readable.Count(r.Generated, "more frame"))
		}
		s.row("displayed", text)
	}
	if r.MeanJudderMS != nil {
		s.rowf("judder", "%.3f ms (the mean size of the animation error)", *r.MeanJudderMS)
	}
	if r.CPUMS != nil {
		s.rowf("CPU time", "%.2f ms in the mean frame", *r.CPUMS)
	}
	if r.GPUMS != nil {
		s.rowf("GPU time", "%.2f ms in the mean frame", *r.GPUMS)
	}
}

// listedZones is as many as matter in most games. The JSON has them all.
const listedZones = 10

func (s *sheet) zones(costs []zones.Cost) {
	if len(costs) == 0 {
		return
	}
	s.row()
	s.row("costliest zones", "own ms a frame", "with those within", "worst ms", "in frame", "calls")
	for _, c := range costs[:min(len(costs), listedZones)] {
		s.row(fmt.Sprintf("%.60s", c.Path), fmt.Sprintf("%.3f", c.OwnMS), fmt.Sprintf("%.3f", c.MS),
			fmt.Sprintf("%.2f", c.WorstMS), fmt.Sprint(c.WorstFrame), fmt.Sprint(c.Calls))
	}
}
