package ui

import (
	"cmp"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

// leastNameWidth is the minimum width of a table's first column. To keep that width, the last columns are left out.
const leastNameWidth = 70

// Table has a name in its first column, which takes the spare width, and values in the rest.
type Table struct {
	ID      string
	Columns []Column // With none, there is no header.
	Rows    []Row
	// If Sorted is set, the column titles can be clicked, and column SortedBy has an arrow. The caller sorts the rows.
	Sorted    bool
	SortedBy  int
	Ascending bool
	Clickable bool // Its rows can be clicked.
	// If WrapsNames is set, a name that does not fit makes its row taller, and is not cut.
	WrapsNames bool
}

// Column is a column's title and its tooltip.
type Column struct{ Title, Hint string }

// Row is a line of a table.
type Row struct {
	Cells  []string
	Hint   string
	Color  loopcore.Color // This is the colour of the values. 0 means Ink.
	Chosen bool
	// CellColors has the cells that take another colour, by their index.
	CellColors map[int]loopcore.Color
}

// None stands for no row or column.
const None = -1

// Draw draws the table. It returns the index of the row and of the column title that were clicked, or None.
func (t Table) Draw() (clickedRow, clickedColumn int) {
	clickedRow, clickedColumn = None, None
	if len(t.Rows) == 0 {
		return clickedRow, clickedColumn
	}
	imgui.PushIDStr(t.ID)
	defer imgui.PopID()
	imgui.PushStyleVarVec2(imgui.StyleVarItemSpacing, imgui.Vec2{})
	widths := t.fit(Room().Width - 2*Tight)
	if t.Columns != nil {
		clickedColumn = t.drawHeader(widths)
	}
	for i, row := range t.Rows {
		imgui.PushIDInt(int32(i))
		if t.drawRow(row, widths, i%2 == 1) {
			clickedRow = i
		}
		imgui.PopID()
	}
	imgui.PopStyleVar()
	Space(Gap)
	return clickedRow, clickedColumn
}

func (t Table) fit(room float64) []float64 {
	widths := make([]float64, len(t.Rows[0].Cells))
	for i, column := range t.Columns {
		widths[i] = Small.Width(column.Title)
		if t.Sorted {
			widths[i] += IconSize
		}
	}
	for _, row := range t.Rows {
		for i, cell := range row.Cells {
			widths[i] = max(widths[i], Body.Width(cell))
		}
	}
	longestName := widths[0]
	nameWidth := min(longestName, leastNameWidth)
	widths[0] = room
	for i := 1; i < len(widths); i++ {
		widths[i] += Pad
		if i > 1 && widths[0]-widths[i] < nameWidth {
			noteOverflowOf(t.ID)
			return widths[:i]
		}
		widths[i] = min(widths[i], widths[0]-nameWidth)
		widths[0] -= widths[i]
	}
	// Share spare width among all columns, so that in a wide panel the values are not far from their names.
	if share := (widths[0] - longestName) / float64(len(widths)); share > 0 {
		for i := 1; i < len(widths); i++ {
			widths[i] += share
			widths[0] -= share
		}
	}
	return widths
}

func alignmentOf(column int) float64 {
	if column == 0 {
		return Left
	}
	return Right
}

func (t Table) drawHeader(widths []float64) (clicked int) {
	clicked = None
	line := Room()
	line.Height = RowHeight
	r := line.Inset(Tight, 0)
	for i, width := range widths {
		cell, column := r.CutLeft(width), t.Columns[i]
		color := Muted
		wasClicked, hovered := Clickable(t.ID+": "+column.Title, cell)
		widgets.Hint(column.Hint)
		if t.Sorted && wasClicked {
			clicked = i
		}
		if t.Sorted && (hovered || i == t.SortedBy) {
			color = Ink
		}
		if t.Sorted && i == t.SortedBy {
			t.drawArrow(cell, i)
		}
		Small.WriteIn(cell, alignmentOf(i), column.Title, color)
	}
	MoveTo(line)
	Reserve(RowHeight)
	Fill(line.CutBottom(1), Line, 0)
	return clicked
}

func (t Table) drawArrow(cell Rect, column int) {
	arrow := Unfolded
	if t.Ascending {
		arrow = Up
	}
	titleWidth := Small.Width(t.Columns[column].Title) + 2
	if column == 0 {
		cell.CutLeft(titleWidth)
		arrow.Draw(cell.CutLeft(IconSize), Accent)
	} else {
		cell.CutRight(titleWidth)
		arrow.Draw(cell.CutRight(IconSize), Accent)
	}
}

func (t Table) drawRow(row Row, widths []float64, isStriped bool) (clicked bool) {
	r := Room()
	r.Height = RowHeight
	if t.WrapsNames {
		r.Height += Body.Height(row.Cells[0], widths[0]) - Body.LineHeight()
	}
	clicked, hovered := Clickable(t.ID+": "+row.Cells[0], r)
	if !imgui.IsItemVisible() {
		return false
	}
	widgets.Hint(row.Hint)
	if isStriped {
		Fill(r, Well(), Tight)
	}
	PaintRow(r, row.Chosen, hovered && t.Clickable)
	r = r.Inset(Tight, 0)
	for i, width := range widths {
		color := cmp.Or(row.CellColors[i], row.Color, Ink)
		if i == 0 && !t.Clickable {
			color = Muted
		}
		if i == 0 && t.WrapsNames {
			Body.WriteWrapped(r.CutLeft(width), row.Cells[i], color)
		} else {
			Body.WriteIn(r.CutLeft(width), alignmentOf(i), row.Cells[i], color)
		}
	}
	return clicked && t.Clickable
}

// PaintRow shows that a line of a list is chosen, or under the pointer.
func PaintRow(r Rect, isChosen, hovered bool) {
	if isChosen {
		Fill(r, Accent.Fade(chosenTint), Tight)
	} else if hovered {
		Fill(r, Ink.Fade(hoverTint), Tight)
	}
}
