package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// rowsOf writes each row as one text, with a ! after a wrong figure.
func rowsOf(table check.Table) (rows []string) {
	for _, row := range table.Rows {
		text := row.Label + ":"
		for _, cell := range row.Cells {
			text += " " + cell.Text
			if cell.IsWrong {
				text += "!"
			}
		}
		rows = append(rows, text)
	}
	return rows
}

func timesAsFar(times float64, move func(*frame) float64) func(*frame) float64 {
	return func(f *frame) float64 { return times * move(f) }
}

func TestARowOfTheTableIsOneThingAcrossTheDisplays(t *testing.T) {
	const wrong, right = " x0.50! x1.00 x1.25! x2.40! x4.00!", " x1.00 x1.00 x1.00 x1.00 x1.00"
	var sixWrong []game
	for n := range 6 {
		sixWrong = append(sixWrong, moving(2+n, timesAsFar(float64(2+n), byFrame)))
	}
	// This one is not drawn on the fastest display.
	vanishing := func() func(*frame) {
		play := moving(2, byFrame)()
		return func(f *frame) {
			if f.dt > 1.0/200 || f.dt == 0 {
				play(f)
			}
		}
	}
	for name, c := range map[string]struct {
		game game
		want []string
	}{
		"the wrong thing is first, though it is the smaller": {
			together(crowd(20, onLine(1)), moving(2, byFrame)),
			[]string{"speed at game.js:2:" + wrong, "speed at game.js:1:" + right},
		},
		"one line draws things of two speeds": {
			together(scenery, moving(1, byFrame)),
			[]string{"speed at game.js:1:" + wrong, "speed at game.js:1 (thing 2):" + right},
		},
		"two lines draw things of one speed": {
			together(moving(1, byFrame), moving(2, byFrame)),
			[]string{"speed at game.js:1:" + wrong, "speed at game.js:2:" + wrong},
		},
		"a thing is not seen on one display": {
			together(scenery, vanishing),
			[]string{"speed at game.js:2: x0.50! x1.00 x1.25! x2.40! unknown", "speed at game.js:1:" + right},
		},
		"there are more things than rows": {
			together(append(sixWrong, scenery)...),
			[]string{
				"speed at game.js:2:" + wrong, "speed at game.js:3:" + wrong, "speed at game.js:4:" + wrong, "speed at game.js:5:" + wrong,
				"speed of 3 other things: mixed! x1.00 mixed! mixed! mixed!",
			},
		},
	} {
		rows := rowsOf(judge(t, c.game).Table())
		speeds := slices.DeleteFunc(rows, func(row string) bool { return !strings.HasPrefix(row, "speed") })
		if diff := cmp.Diff(c.want, speeds); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

var jumpHeight = lines.Outcome{Label: "Player.y, height of a jump", ByDisplay: map[string]float64{"60": -162, "75": -163, "144": -342.5}}

func TestOutcomesComeBetweenTheFramesAndTheMoves(t *testing.T) {
	r := check.Result{Outcomes: []lines.Outcome{jumpHeight}}
	for _, rate := range []float64{30, 60, 75, 144} {
		r.Displays = append(r.Displays, check.Display{Refresh: rate, FPS: rate, MovesPerS: stats.MeasureIf(rate > 30, 50)})
	}
	want := []string{
		"frames a second: 30.0 60.0 75.0 144.0",
		"Player.y, height of a jump: unknown -162 -163 -342.5!",
		"moves a second: unknown 50.0 50.0 50.0",
		"judder, ms: 0.00 0.00 0.00 0.00",
	}
	if diff := cmp.Diff(want, rowsOf(r.Table())); diff != "" {
		t.Error(diff)
	}
}

func TestWithNoDisplaysTheTableHasOnlyTheOutcomes(t *testing.T) {
	table := check.Result{Outcomes: []lines.Outcome{jumpHeight}}.Table()
	if !slices.Equal(table.Titles(), []string{"display", "60 Hz", "75 Hz", "144 Hz"}) || len(table.Rows) != 1 {
		t.Errorf("it is %+v", table)
	}
	if table := (check.Result{}).Table(); len(table.Rows) > 0 {
		t.Errorf("with nothing measured, it is %+v", table)
	}
}
