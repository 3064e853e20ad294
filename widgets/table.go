package widgets

import (
	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
)

// Table draws rows of text. Each row's first cell is its name. The header may be nil. A table that is too wide
// scrolls sideways, so no cell is cut short.
func Table(id string, header []string, rows [][]string) {
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	if len(rows) == 0 {
		return
	}
	style := imgui.CurrentStyle()
	widths := make([]float32, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], TextWidth(cell))
		}
	}
	var total float32
	for _, width := range widths {
		total += width + 2*style.CellPadding().X
	}
	flags := imgui.TableFlagsRowBg | imgui.TableFlagsSizingFixedFit
	var size imgui.Vec2
	if total > imgui.ContentRegionAvail().X {
		flags |= imgui.TableFlagsScrollX
		size.Y = float32(len(rows))*(imgui.FontSize()+2*style.CellPadding().Y) + style.ScrollbarSize() + 2
	}
	if !imgui.BeginTableV(id, int32(len(widths)), flags, size, 0) {
		return
	}
	defer imgui.EndTable()
	for _, width := range widths {
		imgui.TableSetupColumnV("", imgui.TableColumnFlagsWidthFixed, max(width, 1), 0)
	}
	for y, row := range rows {
		for x, cell := range row {
			imgui.TableNextColumn()
			color := loopcore.Ink
			isLabel := x == 0
			if header != nil {
				isLabel = y == 0
			}
			if isLabel {
				color = loopcore.Muted
			}
			Text(cell, color)
		}
	}
}
