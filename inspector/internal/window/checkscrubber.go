package window

import (
	"fmt"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/film"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

const playScrubberHeight = 44

// scrub says what a click or drag on the scrubber asks for.
type scrub int

const (
	asksForNothing scrub = iota
	asksForMoment        // Show another moment of the current film.
	asksForFilm
)

// playScrubber is a seek bar over the whole checked play. It colours each judged stretch by its verdict, and
// highlights the filmed part.
type playScrubber struct {
	isInFilm bool // The drag that is under way began within the film.
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// lengthOfPlay returns the time that the scrubber spans. It covers the whole play, every judged stretch, and the first film.
func lengthOfPlay(result *summary.Check) time.Duration {
	length := result.Played.Start + film.Length
	if result.Covered != nil {
		length = max(length, seconds(result.Covered.LengthS))
	}
	for _, s := range result.Stretches {
		length = max(length, seconds(s.StartS+s.DurationS))
	}
	return length
}

// filmStartFor returns the start of a film that includes a time. It prefers the start of a judged stretch, so that the two
// displays diverge at the same point as they did in the check.
func filmStartFor(result *summary.Check, at time.Duration) time.Duration {
	for _, s := range result.Stretches {
		if start := seconds(s.StartS); at >= start && at < start+film.Length {
			return start
		}
	}
	return min(at, lengthOfPlay(result)-film.Length).Truncate(time.Second / 10)
}

var stretchColors = map[check.Verdict]loopcore.Color{check.Same: ui.Muted, check.Partly: ui.Fault, check.Differs: ui.Fault, check.Unknown: ui.Notice}

func (s *playScrubber) draw(r ui.Rect, result *summary.Check, filmStart, now time.Duration) (wanted time.Duration, asks scrub) {
	const thickness, grip = 6, 14
	length := max(lengthOfPlay(result), filmStart+film.Length)
	labels := r.CutBottom(ui.Small.LineHeight())
	r.CutTop(ui.Tight)
	released, hovered := ui.Clickable("the play", r)
	widgets.Hint("The whole play. A red part differs, a grey one is the same, and a yellow one got no verdict. Drag in the filmed part, or click elsewhere to film that")
	track := r.Inset(grip/2, 0).Centered(thickness)
	xOf := func(at time.Duration) float64 {
		return track.X + track.Width*min(max(float64(at)/float64(length), 0), 1)
	}
	part := func(from, to time.Duration) ui.Rect {
		return ui.Rect{X: xOf(from), Y: track.Y, Width: max(xOf(to)-xOf(from)-1, 1), Height: track.Height}
	}
	filmed := part(filmStart, filmStart+film.Length).Inset(-ui.Tight, -ui.Tight-2)
	ui.Fill(filmed, ui.Accent.Fade(0.2), ui.Tight)
	ui.Fill(track, ui.Line, thickness/2)
	for _, stretch := range result.Stretches {
		ui.Fill(part(seconds(stretch.StartS), seconds(stretch.StartS+stretch.DurationS)), stretchColors[stretch.Verdict], 0)
	}
	ui.Fill(ui.Rect{X: xOf(now) - grip/2, Y: r.Y, Width: grip, Height: r.Height}.Centered(grip), ui.Accent, grip/2)

	x := float64(imgui.MousePos().X / widgets.Scale())
	pointed := time.Duration(min(max((x-track.X)/max(track.Width, 1), 0), 1) * float64(length))
	if !imgui.IsItemActive() && !released || imgui.IsItemActivated() {
		s.isInFilm = x >= filmed.X-grip/2 && x <= filmed.Right()+grip/2
	}
	label, labelled := fmt.Sprintf("%.2f s", now.Seconds()), now
	if hovered && !s.isInFilm {
		label, labelled = fmt.Sprintf("Film from %s s", readable.Rounded(filmStartFor(result, pointed).Seconds(), 1)), pointed
	}
	drawPlayLabels(labels, length, label, xOf(labelled))
	switch {
	case s.isInFilm && imgui.IsItemActive():
		return pointed, asksForMoment
	case !s.isInFilm && released:
		return filmStartFor(result, pointed), asksForFilm
	}
	return 0, asksForNothing
}

// drawPlayLabels writes a label centred on x. It also writes the start and end times, unless the label would overlap them.
func drawPlayLabels(r ui.Rect, length time.Duration, label string, x float64) {
	width := ui.Small.Width(label) + 2*ui.Gap
	place := ui.Rect{X: max(min(x-width/2, r.Right()-width), r.X), Y: r.Y, Width: width, Height: r.Height}
	ui.Small.WriteIn(place, ui.Center, label, ui.Ink)
	if start := "0 s"; place.X > r.X+ui.Small.Width(start) {
		ui.Small.WriteIn(r, ui.Left, start, ui.Muted)
	}
	if end := readable.Rounded(length.Seconds(), 1) + " s"; place.Right() < r.Right()-ui.Small.Width(end) {
		ui.Small.WriteIn(r, ui.Right, end, ui.Muted)
	}
}
