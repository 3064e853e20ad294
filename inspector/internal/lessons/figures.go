// Package lessons holds a lesson to its run: it checks the numbers that a page
// claims, and judges its task.
package lessons

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/stats"
	"github.com/loopscope/loopscope/loopcore"
)

// length is how long a page is modelled, as by "loopscope run".
const length = 10 * time.Second

// figures is each lane's numbers, by name. docs/teaching.md lists them.
type figures []map[string]float64

func measure(ctx context.Context, setup lanes.Setup) (figures, error) {
	specs, err := setup.Specs()
	if err != nil {
		return nil, err
	}
	var all figures
	for _, spec := range specs {
		var c stats.Collector
		analyzer := findings.NewAnalyzer(setup, spec)
		if err := setup.Model(ctx, spec, length, c.Add, analyzer.Add); err != nil {
			return nil, err
		}
		named := name(c.Figures(), spec)
		named["findings"] = float64(len(analyzer.Findings()))
		all = append(all, named)
	}
	return all, nil
}

func name(f stats.Figures, spec lanes.Spec) map[string]float64 {
	share := func(frames int64) float64 { return 100 * float64(frames) / float64(max(f.Frames, 1)) }
	none, one := f.UpdatesPerFrame[0], f.UpdatesPerFrame[1]
	named := map[string]float64{
		"fps": f.FPS, "ups": f.UPS, "speed": f.Speed(), "judder_ms": f.JudderMS, "dropped_s": f.DroppedS,
		"frame_ms": f.FrameMS.Mean, "worst_ms": f.FrameMS.Max, "low_1_fps": f.Low1FPS,
		"most_updates": float64(slices.Max(append(slices.Collect(maps.Keys(f.UpdatesPerFrame)), 0))),
		"none_percent": share(none), "one_percent": share(one), "more_percent": share(f.Frames - none - one),
		"step_hz": spec.Settings.Step.Rate(),
	}
	for _, key := range loopcore.Keys() {
		switch v := key.Value(spec.Settings); {
		case key.Name == "fps":
			named["cap"] = v
		case key.Unit == "s":
			named[key.Name+"_s"], named[key.Name+"_ms"] = v, v*1000
		case key.Max > 0:
			named[key.Name] = v
		}
	}
	for key, text := range spec.Params {
		if v, err := strconv.ParseFloat(text, 64); err == nil {
			named[key] = v
		}
	}
	for result, v := range f.Scene {
		named[result] = float64(v)
	}
	return named
}

var laneAndName = regexp.MustCompile(`^(?:(\d)\.)?(.+)$`)

// get reads "fps", or for the second lane "2.fps".
func (f figures) get(reference string) (float64, error) {
	m := laneAndName.FindStringSubmatch(strings.ToLower(strings.TrimSpace(reference)))
	if m == nil {
		return 0, fmt.Errorf("%.40q names no figure", reference)
	}
	lane, _ := strconv.Atoi(m[1])
	if m[1] != "" && (lane < 1 || lane > len(f)) {
		return 0, fmt.Errorf("%.40q names lane %d, and the page has %d", reference, lane, len(f))
	}
	named := f[max(lane-1, 0)]
	v, ok := named[m[2]]
	if !ok {
		return 0, fmt.Errorf("there is no figure %.40q; there are %s", m[2], strings.Join(slices.Sorted(maps.Keys(named)), ", "))
	}
	return v, nil
}
