package window

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	accumulatorHeight = 30
	moveHeight        = 48
	// drainTime is the length of the animation in which a step leaves the accumulator. It is slow enough to see,
	// and ends before the next key press.
	drainTime = 400 * time.Millisecond
	// The longest of the last moves is magnified to about this many px.
	magnifiedMove = 70
	mostMoves     = 6
	// mostStepMarks keeps the marks on the accumulator from running together.
	mostStepMarks = 40
)

// stepView shows what one step did. It has the frame in progress, the accumulator, and a magnified view of how
// far the scene's marked object moved.
type stepView struct {
	lane        *laneView
	tick, frame int64
	phase       loopcore.Phase
	wasPaused   bool
	place       [2]float64 // This is where the scene's marked object was last drawn.

	isStepping bool      // The loop has been stepped since it was paused.
	moves      []float64 // These are the distances that the last steps moved the marked object, in px.
	spent      float64   // The last step took this from the accumulator, in seconds.
	spentAt    time.Time
}

// firstMark returns the position of the object that the scene marks as moving. The copies in its trail are
// translucent, so it is the first opaque mark.
func firstMark(c *loopcore.Canvas) (place [2]float64, ok bool) {
	for i := 0; c != nil && i < len(c.Shapes); i++ {
		if s := &c.Shapes[i]; s.Kind == loopcore.ShapeStrobe && s.Color == s.Color.Fade(1) {
			return [2]float64{float64(s.X), float64(s.Y)}, true
		}
	}
	return place, false
}

// follow notes any step since the last call, and reports whether the user is stepping.
func (s *stepView) follow(v *laneView) bool {
	status := &v.Status
	place, hasMark := firstMark(v.Canvas)
	wentBack := status.Frame.Tick < s.tick || status.Frame.Index < s.frame
	hasStepped := status.Frame.Tick != s.tick || status.Frame.Index != s.frame || status.Phase != s.phase
	switch {
	case v != s.lane || !status.Paused || !s.wasPaused || wentBack:
		*s = stepView{lane: v}
	case hasStepped:
		s.isStepping = true
		s.spent = 0
		if updates := status.Frame.Tick - s.tick; updates > 0 {
			s.noteUpdates(status, updates)
			if hasMark {
				s.moves = append(s.moves[max(len(s.moves)-mostMoves+1, 0):], math.Hypot(place[0]-s.place[0], place[1]-s.place[1]))
			}
		}
	}
	s.tick, s.frame = status.Frame.Tick, status.Frame.Index
	s.phase = status.Phase
	s.wasPaused = status.Paused
	s.place = place
	return s.isStepping
}

func (s *stepView) noteUpdates(status *loopcore.Status, updates int64) {
	// In PhaseSubtract, the update has run, but its step has not yet been subtracted from the accumulator.
	if status.Phase != loopcore.PhaseSubtract {
		s.spent = float64(updates) * status.DT
		s.spentAt = time.Now()
	}
}

func (s *stepView) drawAccumulator(r ui.Rect, v *laneView) {
	status := &v.Status
	held, step := max(status.Account.Held, 0), status.Account.Step
	if !(step > 0) {
		return
	}
	ui.HintOver(r, glossary.Accumulator.String()+"\n\n"+glossary.Alpha.String())
	ui.Strong.WriteIn(r.CutLeft(ui.Strong.Width("Accumulator")+ui.Pad), ui.Left, "Accumulator", ui.Ink)
	const widestText = "000.0 of 00.0 ms"
	text := fmt.Sprintf("%.1f of %.1f ms", status.Account.Held*1000, step*1000)
	ui.Body.WriteIn(r.CutRight(max(ui.Body.Width(text), ui.Body.Width(widestText))+ui.Gap), ui.Right, text, loopcore.Purple)

	// The bar's scale has room for a whole frame's time, so that it does not change while the bar fills and drains.
	perFrame := v.budget().Seconds() / max(status.Settings.Slow, 1e-9)
	steps := max(2, math.Ceil(perFrame/step+0.9), math.Ceil((held+s.spent)/step-1e-6))
	bar := r.Centered(ui.Wide + 2)
	part := func(from, length float64) ui.Rect {
		return ui.Rect{X: bar.X + from/step/steps*bar.Width, Y: bar.Y, Width: length / step / steps * bar.Width, Height: bar.Height}
	}
	ui.Fill(bar, ui.Well(), ui.Tight)
	if spent := part(held, s.spent); s.spent > 0 {
		ui.Fill(spent, loopcore.Orange.Fade(0.2), ui.Tight)
		ui.Outline(spent, loopcore.Orange, ui.Tight)
		if label := "used by the update"; ui.Small.Width(label)+ui.Gap < spent.Width {
			ui.Small.WriteIn(spent, ui.Center, label, ui.Ink)
		}
	}
	stillDraining := max(1-float64(time.Since(s.spentAt))/float64(drainTime), 0)
	ui.Fill(part(0, held+s.spent*stillDraining), loopcore.Purple, ui.Tight)
	for i := 1.0; i < steps && i < mostStepMarks; i++ {
		mark := part(i*step, 0).Inset(-1, -3)
		if s.spent > 0 {
			mark.Height = ui.Tight // It must not cross the label.
		}
		ui.Fill(mark, ui.Muted, 0)
	}
	if label := part(step, step).Inset(ui.Gap, 0); s.spent == 0 && held <= step && ui.Small.Width("one step") < label.Width {
		ui.Small.WriteIn(label, ui.Left, "one step", ui.Muted)
	}
}

func progressOf(status *loopcore.Status) string {
	updates := readable.Count(status.Frame.Updates, "update")
	if status.Phase == loopcore.PhaseMeasure {
		return fmt.Sprintf("Frame %d is done, with %s", status.Frame.Index, updates)
	}
	return fmt.Sprintf("Frame %d is in progress: %s so far", status.Frame.Index, updates)
}

func (s *stepView) drawMove(r ui.Rect, v *laneView) {
	r = r.Inset(ui.Pad, ui.Tight)
	zoom, detail := 1.0, "No update has run yet."
	if len(s.moves) > 0 {
		if longest := slices.Max(s.moves); longest > 0 {
			zoom = max(math.Round(magnifiedMove/longest), 1)
		}
		detail = fmt.Sprintf("It moved %.2f px, shown here %.0f times as far.", s.moves[len(s.moves)-1], zoom)
	} else if v.Status.Frame.Tick > 0 {
		detail = fmt.Sprintf("Tick %d, at %s of game time.", v.Status.Frame.Tick, readable.Time(v.Status.Frame.Game))
	}
	progress := progressOf(&v.Status)
	hasRuler := len(s.moves) > 0 && r.Width-ui.Small.Width(detail) > magnifiedMove+3*ui.Wide
	if len(s.moves) > 0 && !hasRuler {
		detail = fmt.Sprintf("It moved %.2f px.", s.moves[len(s.moves)-1])
	}
	words := r.CutLeft(max(ui.Strong.Width(progress), ui.Small.Width(detail)) + ui.Wide)
	ui.Strong.WriteIn(words.CutTop(words.Height/2+2), ui.Left, progress, ui.Ink)
	ui.Small.WriteIn(words, ui.Left, detail, ui.Muted)
	if hasRuler {
		s.drawRuler(r, zoom)
	}
}

// drawRuler draws a dot for each of the object's last positions, with the newest at the right. The gaps are the
// moves, multiplied by zoom.
func (s *stepView) drawRuler(r ui.Rect, zoom float64) {
	const size = 18
	dot := func(x float64) ui.Rect {
		return ui.Rect{X: x - size, Y: r.Y, Width: size, Height: r.Height}.Centered(size)
	}
	if r.Width < 2*size {
		return
	}
	ui.Fill(r.Centered(1), ui.Line, 0)
	x := r.Right()
	ui.Fill(dot(x), loopcore.Orange, size/2)
	for age, move := range slices.Backward(s.moves) {
		from := x - move*zoom
		if from-size < r.X {
			break
		}
		if age == len(s.moves)-1 {
			ui.Fill(ui.Rect{X: from - size/2, Y: r.Y, Width: x - from, Height: r.Height}.Centered(3), loopcore.Orange, 0)
		}
		ui.Fill(dot(from), ui.Card, size/2)
		ui.Outline(dot(from), loopcore.Orange, size/2)
		x = from
	}
}
