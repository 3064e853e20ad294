// Package lessons checks a lesson against a modelled run. It verifies the numbers that a page claims, and judges a
// student's attempt at a task.
package lessons

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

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
		var guessed int64
		countGuess := func(r *loopcore.Report) {
			if r.Shown > r.Game {
				guessed++
			}
		}
		if err := setup.Model(ctx, spec, lanes.PageLength, c.Add, analyzer.Add, countGuess); err != nil {
			return nil, err
		}
		run := c.Figures()
		named := nameFigures(run, spec)
		named["guessed_percent"] = 100 * float64(guessed) / float64(max(run.Frames, 1))
		named["findings"] = float64(len(analyzer.Findings()))
		all = append(all, named)
	}
	return all, nil
}

func nameFigures(f stats.Figures, spec lanes.Spec) map[string]float64 {
	share := func(frames int64) float64 { return 100 * float64(frames) / float64(max(f.Frames, 1)) }
	withNoUpdate := f.UpdatesPerFrame[0]
	withOneUpdate := f.UpdatesPerFrame[1]
	mostUpdates := slices.Max(append(slices.Collect(maps.Keys(f.UpdatesPerFrame)), 0))
	named := map[string]float64{
		"fps":          float64(f.FPS),
		"ups":          float64(f.UPS),
		"speed":        float64(f.Speed()),
		"judder_ms":    float64(f.JudderMS),
		"dropped_s":    float64(f.DroppedS),
		"frame_ms":     f.FrameMS.Mean,
		"worst_ms":     f.FrameMS.Max,
		"low_1_fps":    float64(f.Low1FPS),
		"most_updates": float64(mostUpdates),
		"none_percent": share(withNoUpdate),
		"one_percent":  share(withOneUpdate),
		"more_percent": share(f.Frames - withNoUpdate - withOneUpdate),
		"refresh_ms":   millisecondsAt(spec.Settings.Refresh),
		"step_hz":      spec.Settings.Step.Rate(),
		"latency_ms":   float64(f.LatencyMS),
		"tears_per_s":  f.TearsPerS,
	}
	for _, key := range loopcore.Keys() {
		v := key.Value(spec.Settings)
		switch {
		case key.Name == "fps":
			named["cap"] = v
			named["cap_ms"] = millisecondsAt(v)
		case key.Unit == "s":
			named[key.Name+"_s"] = v
			named[key.Name+"_ms"] = v * 1000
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

// millisecondsAt returns the period of a rate in Hz. It returns 0 for a rate of 0.
func millisecondsAt(rate float64) float64 {
	if rate == 0 {
		return 0
	}
	return 1000 / rate
}

var laneAndName = regexp.MustCompile(`^(?:(\d)\.)?(.+)$`)

// get returns a figure by its name, such as "fps". "2.fps" names the second lane's.
func (f figures) get(reference string) (float64, error) {
	m := laneAndName.FindStringSubmatch(strings.ToLower(strings.TrimSpace(reference)))
	if m == nil {
		return 0, fmt.Errorf("%.40q names no figure", reference)
	}
	laneText, name := m[1], m[2]
	lane, _ := strconv.Atoi(laneText)
	if laneText != "" && (lane < 1 || lane > len(f)) {
		return 0, fmt.Errorf("%.40q names lane %d, and the page has %d", reference, lane, len(f))
	}
	named := f[max(lane-1, 0)]
	v, ok := named[name]
	if !ok {
		return 0, fmt.Errorf("there is no figure %.40q; there are %s", name, strings.Join(slices.Sorted(maps.Keys(named)), ", "))
	}
	return v, nil
}
