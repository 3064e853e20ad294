package window

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/widgets"
)

// numberRows draws rows of a label and a box for a number. The zero value is ready.
type numberRows struct {
	fields   map[string]widgets.Field
	refusals map[string]string
}

// numberRow describes one row. An empty box means 0, and shows the placeholder.
type numberRow struct {
	title, unit, placeholder string
	least, most              float64
}

// draw draws a row. It returns the number that the user has just typed, if that is within bounds, and otherwise value.
func (n *numberRows) draw(row numberRow, value float64) float64 {
	const boxWidth = 84
	if n.fields == nil {
		n.fields = map[string]widgets.Field{}
		n.refusals = map[string]string{}
	}
	text := ""
	if value != 0 {
		text = strings.TrimSpace(strconv.FormatFloat(value, 'f', -1, 64) + " " + row.unit)
	}
	r := ui.Room()
	r.Height = ui.ControlHeight
	box := r.CutRight(boxWidth)
	ui.Body.WriteIn(r, ui.Left, row.title, ui.Muted)
	ui.MoveTo(box)
	imgui.SetNextItemWidth(-1)
	field := n.fields[row.title]
	typed, done := field.Draw(row.title, text, row.placeholder)
	n.fields[row.title] = field
	ui.Spot(row.title)
	widgets.Hint(strings.TrimSuffix("Type a number of "+row.unit, " of ") + ", and press Enter. Empty is " + row.placeholder)
	if done {
		number, err := row.parse(typed)
		n.refusals[row.title] = ""
		if err == nil {
			return number
		}
		n.refusals[row.title] = err.Error()
	}
	ui.Small.Paragraph(n.refusals[row.title], ui.Fault)
	return value
}

func (row numberRow) parse(typed string) (float64, error) {
	typed = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(typed), row.unit))
	if typed == "" {
		return 0, nil
	}
	number, err := strconv.ParseFloat(typed, 64)
	if isInBounds := number >= row.least && number <= row.most; err != nil || !isInBounds {
		return 0, fmt.Errorf("%.20q is not a number from %.8g to %.8g", typed, row.least, row.most)
	}
	return number, nil
}
