package web

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
)

// reportingPlayer has no browser. It answers with what a page's probe might have collected.
type reportingPlayer struct {
	reference, other collection
}

func (p reportingPlayer) Play(_ context.Context, plan probe.Plan) (probe.Trace, error) {
	collected := p.other
	if plan.Refresh == probe.ReferenceRate && plan.Stall == 0 {
		collected = p.reference
	}
	// Each run has times of its own, which the judge may change.
	collected.Times = slices.Clone(collected.Times)
	trace, err := collected.trace(plan, code.NewCatalog(code.Options{Fetch: func(string) (string, error) { return "", fs.ErrNotExist }}))
	if err != nil {
		return probe.Trace{}, probe.Undecided{Reason: err.Error()}
	}
	return trace, nil
}

// steadyReport is of a second at some rate, in which one number moves steadily. It has no values, which are returned apart.
func steadyReport(rate int, unitsPerSecond float64) (report, values []byte) {
	var times []float64
	for n := -1; n <= rate; n++ {
		at := float64(n) / float64(rate)
		times = append(times, math.Round(at*1e4)/1e4)
		values = binary.LittleEndian.AppendUint32(values, math.Float32bits(float32(at*unitsPerSecond)))
	}
	report, _ = json.Marshal(map[string]any{
		"times": times, "drawn": slices.Repeat([]bool{true}, len(times)), "addedCalls": map[string]int{"fillRect": 1},
		"series": []any{map[string]any{"key": "fillRect", "index": 0, "stack": 0}},
		"stacks": []any{[]any{map[string]any{"caller": "drawCloud", "url": "/game.js", "line": 7}}},
	})
	return report, values
}

func judgeReports(t *testing.T, player reportingPlayer) check.Result {
	t.Helper()
	options := check.Options{Displays: []float64{30}, Script: probe.Script{}, Start: time.Second, Duration: check.LeastDuration}
	result, err := check.Run(t.Context(), player, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// FuzzCollection follows what a page's probe reports of its runs, as far as the
// verdict. The values come apart from the JSON, so that each byte changes one number.
func FuzzCollection(f *testing.F) {
	reference, referenceValues := steadyReport(60, 100)
	for _, speed := range []float64{100, 50, 0, 3e38, math.Inf(1)} {
		other, otherValues := steadyReport(30, speed)
		f.Add(reference, referenceValues, other, otherValues)
	}
	f.Add(reference, referenceValues, []byte(`{"times":[1e300],"drawn":[true],"series":[{},{}]}`), make([]byte, 8))
	f.Fuzz(func(t *testing.T, reference, referenceValues, other, otherValues []byte) {
		player := reportingPlayer{collection{Values: referenceValues}, collection{Values: otherValues}}
		if json.Unmarshal(reference, &player.reference) != nil || json.Unmarshal(other, &player.other) != nil {
			t.Skip("the browser's driver refuses this")
		}
		result := judgeReports(t, player)
		if result.Summary == "" || (result.Verdict == check.Unknown) != (result.Reason != "") {
			t.Fatalf("the verdict is not explained: %+v", result)
		}
		if _, err := json.Marshal(result); err != nil {
			t.Fatalf("%+v cannot be printed: %v", result, err)
		}
	})
}

func steadyCollection(t *testing.T, rate int) collection {
	report, values := steadyReport(rate, 100)
	collected := collection{Values: values}
	if err := json.Unmarshal(report, &collected); err != nil {
		t.Fatal(err)
	}
	return collected
}

func TestAnImpossibleReportGivesNoVerdictAndItsCause(t *testing.T) {
	player := reportingPlayer{steadyCollection(t, 60), steadyCollection(t, 30)}
	if result := judgeReports(t, player); result.Verdict != check.Same {
		t.Fatalf("the sound report gives %+v", result)
	}
	for want, spoil := range map[string]func(*collection){
		"4001 drawn numbers, over the limit of 4000": func(c *collection) { c.Series = slices.Repeat(c.Series, probe.MostSeries+1) },
		"refreshes, over the limit of 131072":        func(c *collection) { c.Times = make([]float64, probe.MostRefreshes+1) },
		"its values do not match":                    func(c *collection) { c.Values = c.Values[1:] },
		"whether it was drawn":                       func(c *collection) { c.Drawn = nil },
		"its timestamps do not increase":             func(c *collection) { c.Times[9] = c.Times[8] },
		"at 1e+12 s, outside the run":                func(c *collection) { c.Times[len(c.Times)-1] = 1e12 },
		"2 drawn numbers, and 1 were asked for": func(c *collection) {
			c.Series = slices.Repeat(c.Series, 2)
			c.Values = slices.Repeat(c.Values, 2)
		},
	} {
		player.other = steadyCollection(t, 30)
		spoil(&player.other)
		if result := judgeReports(t, player); result.Verdict != check.Unknown || !strings.Contains(result.Reason, want) {
			t.Errorf("got %s: %q; want %q", result.Verdict, result.Reason, want)
		}
	}
}

func TestAThingIsNamedAfterTheFunctionThatDrawsIt(t *testing.T) {
	for caller, want := range map[string]string{
		"drawCloud": "Cloud", "Cloud.draw": "Cloud", "Cloud.drawShadow": "Cloud", "Object.drawCloud": "Cloud",
		"ctor.renderCloud": "Cloud", "cloud.draw": "cloud", "Object.draw": "", "drawScene": "", "e.draw": "",
	} {
		if got := thingDrawnBy(caller); got != want {
			t.Errorf("%s draws %q, want %q", caller, got, want)
		}
	}
}
