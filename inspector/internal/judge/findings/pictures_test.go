package findings

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

var update = flag.Bool("update", false, "Draw the manual's pictures again")

const manual = "../../../../docs/"

// example is frames that have one finding, and the plot that shows it.
type example struct {
	settings string // These make a modelled run, if there is no other.
	run      madeRun
	span     float64
	plot     string // This is "times", "updates", "judder", or a watch.
}

func examples() map[string]example {
	d := dice{rand.New(rand.NewPCG(5, 5))}
	const period = 1000.0 / 60
	timed := func(count int, at func(int) float64) madeRun {
		return madeRun{times: d.frames(count, 0.05, at), flags: loopcore.Captured}
	}
	everyNth := func(n int, long, short float64) func(int) float64 {
		return func(i int) float64 {
			if i%n == n/2 {
				return long
			}
			return short
		}
	}
	collected := timed(480, everyNth(80, 36, period))
	collected.flags = loopcore.OwnLoop
	collected.edit = func(i int, r *loopcore.Report) {
		r.Memory = loopcore.Memory{Allocated: 1 << 20}
		if i%80 == 42 {
			r.Flags |= loopcore.Collected
		}
	}
	repeating := timed(300, func(int) float64 { return period })
	repeating.flags = loopcore.OwnLoop
	repeating.edit = func(i int, r *loopcore.Report) { r.Judder = duration(period * []float64{0, 0, -1, -1, 2}[i%5]) }
	return map[string]example{
		"unstable":        {settings: "scene=spring step=1/60 params.integrator=euler", span: 9, plot: "energy_ratio"},
		"spiral":          {settings: "update_cost=18ms", span: 60, plot: "times"},
		"frame-dependent": {settings: "loop=per-frame refresh=144", span: 60, plot: "judder"},
		"lost-time":       {settings: "step=200hz max_updates=2 blend=none", span: 60, plot: "judder"},
		"tunnelling":      {settings: "scene=bullet step=16ms params.speed=8125", span: 300, plot: "tunnelled"},
		"lost-input":      {settings: "scene=input step=30hz refresh=120", span: 1200, plot: "presses_lost"},
		"drift":           {settings: "scene=drift params.start=200000", span: 600, plot: "clock_error_ms"},
		"cap-aliasing":    {settings: "loop=throttled fps=60 refresh=144", span: 60, plot: "times"},
		"flutter":         {settings: "loop=fixed blend=none jitter=0.5ms", span: 60, plot: "updates"},
		"beat":            {settings: "loop=fixed blend=none step=50hz", span: 60, plot: "updates"},
		"garbage":         {run: collected, span: 240, plot: "times"},
		"judder":          {run: repeating, span: 60, plot: "judder"},
		"hitch":           {run: timed(480, everyNth(120, 60, period)), span: 480, plot: "times"},
		"uneven":          {run: timed(300, everyNth(2, 25, 8.3)), span: 60, plot: "times"},
		"coarse-timer":    {run: timed(300, everyNth(15, 31.25, 15.625)), span: 60, plot: "times"},
		"cap-rounding":    {run: timed(300, func(int) float64 { return 16 }), span: 60, plot: "times"},
		"slowdown":        {run: timed(4000, func(i int) float64 { return 9 + float64(i)/500 }), span: 4000, plot: "times"},
		"missed-refresh":  {run: timed(300, func(int) float64 { return period * d.oneOf(1, 1, 1, 2) }), span: 60, plot: "times"},
	}
}

func (e example) play(t *testing.T, h *loopcore.History) []Finding {
	if e.settings == "" {
		e.run.each(e.run.flags, h.Append)
		return e.run.analyzer(e.run.flags).Findings()
	}
	setup := lanes.Setup{Games: lanes.Scenes()}.With(loopcore.Patch{"refresh": "60", "fps": "0"})
	for pair := range strings.FieldsSeq(e.settings) {
		key, value, _ := strings.Cut(pair, "=")
		setup = setup.With(loopcore.Patch{key: value})
	}
	outcome, err := Model{Setup: setup, Length: 10 * time.Second}.Run(t.Context(), nil, h.Append)
	if err != nil {
		t.Fatal(err)
	}
	return outcome.Findings
}

func (e example) draw(title string, h *loopcore.History, stalls []Stall) string {
	const width = 640
	plot, axis := &loopcore.Canvas{Width: width, Height: 96}, &loopcore.Canvas{Width: width, Height: 20}
	view := chart.Timeline{Span: e.span, Pinned: true}
	for _, s := range stalls {
		view.Marks = append(view.Marks, chart.Mark{Position: s.Position})
	}
	view.Layout(h, width)
	switch e.plot {
	case "times":
		view.FrameTimes(plot, "Frame time, ms", time.Second/60, view.FrameTop(time.Second/60))
	case "updates":
		view.Updates(plot)
	case "judder":
		view.Judder(plot, "Error in the motion, ms", view.JudderTop())
	default:
		view.Watch(plot, e.plot)
	}
	view.Axis(axis)
	return pictures.SVGFile(title, plot, axis)
}

func TestTheManualShowsEachFinding(t *testing.T) {
	page, err := os.ReadFile(manual + "findings.md")
	if err != nil {
		t.Fatal(err)
	}
	all := examples()
	for _, r := range rules {
		var h loopcore.History
		found := all[r.id].play(t, &h)
		if len(found) != 1 || found[0].ID != r.id {
			t.Fatalf("the picture of %s shows %v", r.id, summaries(found))
		}
		wantShortCard(t, found[0])
		path := "findings/" + r.id + ".svg"
		picture := all[r.id].draw(r.title, &h, found[0].Stalls)
		if *update {
			if err := os.WriteFile(manual+path, []byte(picture), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if drawn, _ := os.ReadFile(manual + path); string(drawn) != picture {
			t.Errorf("%s is out of date; run this test with -update", path)
		}
		if want := "## " + r.title + " (`" + r.id + "`)"; !strings.Contains(string(page), want) || !strings.Contains(string(page), "("+path+")") {
			t.Errorf("the manual lacks %q, or its picture", want)
		}
	}
}
