package window

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// breakpointPanel edits the breakpoints. They pause the game on a slow frame, on many updates in one frame, at an update count,
// or when a watch crosses a value or stops being finite.
type breakpointPanel struct {
	run   *session.Run
	views *views

	rows numberRows
}

func (p *breakpointPanel) applies() bool { return p.run.Can().Breakpoints.OK() }

func (p *breakpointPanel) summary() string {
	b := p.run.Breakpoints()
	set := slices.DeleteFunc([]bool{b.Slower > 0, b.Updates > 0, b.Tick > 0, b.Watch != "", b.NotFinite}, func(isSet bool) bool { return !isSet })
	if len(set) == 0 {
		return ""
	}
	return fmt.Sprint(len(set), " set")
}

func (p *breakpointPanel) draw() {
	b, v := p.run.Breakpoints(), p.views.selected()
	ui.Small.Line("Pause when...", ui.Muted)
	slowerMS := p.rows.draw(numberRow{title: "a frame takes over", unit: "ms", placeholder: "off", most: 1e7}, readable.MS(b.Slower))
	b.Slower = time.Duration(math.Round(slowerMS * float64(time.Millisecond)))
	if b.Slower > 0 && slices.Contains(v.has.watches, motion.WaitedWatch) {
		ui.Small.Paragraph("A refresh in which the page chooses not to draw does not count.", ui.Muted)
	}
	if v.figures.HasUpdates() || b.Updates > 0 || b.Tick > 0 {
		b.Updates = int(p.rows.draw(numberRow{title: "its updates exceed", placeholder: "off", most: 1e9}, float64(b.Updates)))
		b.Tick = int64(p.rows.draw(numberRow{title: "the update count reaches", placeholder: "off", most: 1e15}, float64(b.Tick)))
	}
	if len(v.gamesWatches()) > 0 || b.Watch != "" || b.NotFinite {
		p.drawWatches(&b, v.gamesWatches())
	}
	if b != p.run.Breakpoints() {
		p.run.SetBreakpoints(b)
	}
}

func (p *breakpointPanel) drawWatches(b *loopcore.Breakpoints, watches []string) {
	names := append([]string{"no watch"}, watches...)
	options := func() (all []widgets.Option) {
		for _, name := range names {
			all = append(all, widgets.Option{Label: name})
		}
		return all
	}
	if i, ok := ui.Dropdown("watch", cmp.Or(b.Watch, "a watch crosses a value"), "The watch to test against a value", options); ok {
		b.Watch = ""
		if i > 0 {
			b.Watch = names[i]
		}
	}
	if b.Watch != "" {
		b.Level = p.rows.draw(numberRow{title: "crosses", placeholder: "0", least: -1e300, most: 1e300}, b.Level)
	}
	if ui.Checkbox("a watch is NaN or infinite", "It becomes NaN or infinite", b.NotFinite) {
		b.NotFinite = !b.NotFinite
	}
}
