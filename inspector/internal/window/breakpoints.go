package window

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/out/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

func (a *app) breakpointPanel() {
	if can := a.Run.Can().Breakpoints; !can.OK() {
		widgets.Paragraph("No breakpoints: "+can.WhyNot()+".", loopcore.Muted)
		return
	}
	b := a.Run.Breakpoints()
	widgets.Text("Pause when...", loopcore.Muted)
	slowerMS := a.numberRow("a frame takes over, ms", "off", readable.MS(b.Slower), 0, 1e7)
	b.Slower = time.Duration(slowerMS * float64(time.Millisecond))
	b.Updates = int(a.numberRow("updates in a frame pass", "off", float64(b.Updates), 0, 1e9))
	b.Tick = int64(a.numberRow("the tick reaches", "off", float64(b.Tick), 0, 1e15))

	names := []string{"(no watch)"}
	report, _ := a.view().chosen()
	for _, w := range report.Watches {
		names = append(names, w.Name)
	}
	current := b.Watch
	if current == "" {
		current = names[0]
	}
	imgui.SetNextItemWidth(-1)
	if i, ok := widgets.Choice("watch", current, func() []widgets.Option { return optionsOf(names) }); ok {
		b.Watch = ""
		if i > 0 {
			b.Watch = names[i]
		}
	}
	widgets.Hint("The watch to test against a value")
	b.Level = a.numberRow("that watch crosses", "0", b.Level, -1e300, 1e300)
	if a.checkbox("a watch stops being finite", "It becomes NaN or infinite", b.NotFinite) {
		b.NotFinite = !b.NotFinite
	}
	if b != a.Run.Breakpoints() {
		a.Run.SetBreakpoints(b)
	}
}

// numberRow is a label and a box. It returns the value, or a new one that was
// typed and is within bounds. An empty box is 0.
func (a *app) numberRow(title, placeholder string, value, least, most float64) float64 {
	const boxWidth = 76
	text := ""
	if value != 0 {
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	imgui.AlignTextToFramePadding()
	widgets.Text(title, loopcore.Ink)
	widgets.Beside(boxWidth * widgets.Scale())
	imgui.SetCursorPosX(imgui.CursorPosX() + max(imgui.ContentRegionAvail().X-boxWidth*widgets.Scale(), 0))
	typed, done := a.field(title, boxWidth, text, placeholder)
	widgets.Hint("Type a number and press Enter; empty is " + placeholder)
	typed = strings.TrimSpace(typed)
	if done {
		delete(a.refusals, title)
		// A title may end with the unit, which can be typed too.
		if comma := strings.LastIndex(title, ", "); comma >= 0 {
			unit := title[comma+len(", "):]
			typed = strings.TrimSpace(strings.TrimSuffix(typed, unit))
		}
		number, err := strconv.ParseFloat(typed, 64)
		isNumber := err == nil && !math.IsNaN(number)
		inBounds := number >= least && number <= most
		if typed == "" || isNumber && inBounds {
			return number
		}
		a.refusals[title] = fmt.Sprintf("%.20q is not a number from %.8g to %.8g", typed, least, most)
	}
	if refusal := a.refusals[title]; refusal != "" {
		widgets.Paragraph(refusal, loopcore.Red)
	}
	return value
}
