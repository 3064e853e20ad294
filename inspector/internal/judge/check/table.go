package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

// mostThingRows keeps the table easy to scan. If there are more things, the last row sums up the rest.
const mostThingRows = 5

// The labels of the rows that every played game has.
const (
	FramesLabel = "frames a second"
	MovesLabel  = "moves a second"
	JudderLabel = "judder, ms"
)

// Table compares the displays. Each column is one display, and each row is one thing.
type Table struct {
	Rates []float64 // These are the columns, in Hz.
	Rows  []Row
}

// Row has a cell for each rate.
type Row struct {
	Label string // It may hold the game's own text.
	Cells []Cell
}

// Cell is a figure as text.
type Cell struct {
	Text string
	// IsWrong is set if a player would notice that it differs from the figure at 60 Hz.
	IsWrong bool
}

var unknownCell = Cell{Text: "unknown"}

// Titles returns the column headings: one for the labels, and then one for each refresh rate.
func (t Table) Titles() []string {
	titles := []string{"display"}
	for _, rate := range t.Rates {
		titles = append(titles, fmt.Sprintf("%g Hz", rate))
	}
	return titles
}

// Texts returns the label, and then the text of each cell.
func (r Row) Texts() []string {
	texts := []string{r.Label}
	for _, cell := range r.Cells {
		texts = append(texts, cell.Text)
	}
	return texts
}

// Table returns the table of displays. It has no rows if nothing was measured.
func (r Result) Table() Table {
	t := Table{Rates: r.rates()}
	var outcomes []Row
	for _, outcome := range r.Outcomes {
		outcomes = append(outcomes, outcomeRow(outcome, t.Rates))
	}
	if len(r.Displays) == 0 {
		t.Rows = outcomes
		return t
	}
	frames := Row{Label: FramesLabel}
	moves := Row{Label: MovesLabel}
	judder := Row{Label: JudderLabel}
	for _, d := range r.Displays {
		frames.Cells = append(frames.Cells, Cell{Text: fmt.Sprintf("%.1f", d.FPS)})
		moves.Cells = append(moves.Cells, Cell{Text: d.MovesPerS.Text("%.1f")})
		judder.Cells = append(judder.Cells, Cell{Text: d.JudderMS.Text("%.2f")})
	}
	// Outcomes come before speeds, because they always carry a name from the game's own code. A speed may be labelled
	// only with a line in the engine.
	t.Rows = slices.Concat([]Row{frames}, outcomes, thingRows(r.Displays), []Row{moves, judder})
	return t
}

// rates returns the refresh rates of the displays. If the drawing could not be judged, it takes them from the outcomes.
func (r Result) rates() (rates []float64) {
	for _, d := range r.Displays {
		rates = append(rates, d.Refresh)
	}
	if len(rates) > 0 {
		return rates
	}
	for _, outcome := range r.Outcomes {
		for key := range outcome.ByDisplay {
			if rate, err := strconv.ParseFloat(key, 64); err == nil {
				rates = append(rates, rate)
			}
		}
	}
	slices.Sort(rates)
	return slices.Compact(rates)
}

func outcomeRow(outcome lines.Outcome, rates []float64) Row {
	row := Row{Label: cmp.Or(outcome.Label, outcome.Name)}
	usual, hasUsual := outcome.On(probe.ReferenceRate)
	for _, rate := range rates {
		cell := unknownCell
		if figure, ok := outcome.On(rate); ok {
			cell.Text = readable.Number(figure)
			cell.IsWrong = hasUsual && math.Abs(figure-usual) > tolerance*math.Abs(usual)
		}
		row.Cells = append(row.Cells, cell)
	}
	return row
}

// origin is the name of the thing that a subject belongs to, and the source line that draws it. Either may be empty.
type origin struct{ name, place string }

func (ref *reference) origins() []origin {
	origins := make([]origin, len(ref.subjects))
	for i, s := range ref.subjects {
		origins[i] = origin{name: s.Name, place: s.Site.String()}
	}
	return origins
}

func (o origin) label() string {
	switch {
	case o.name != "" && o.place != "":
		return fmt.Sprintf("speed of %s, %s", o.name, o.place)
	case o.name != "":
		return "speed of " + o.name
	case o.place != "":
		return "speed at " + o.place
	}
	return "speed"
}

// thing is one row of the table: the subjects that share an origin, and have the same speed on each display.
type thing struct {
	origin
	speeds   []stats.Measure // It has one for each display.
	subjects int
}

func isWrongSpeed(speed stats.Measure) bool { return speed.Known() && !alike(float64(speed), 1) }

// worstError is 0 for a thing that keeps its speed.
func (t thing) worstError() (worst float64) {
	for _, speed := range t.speeds {
		if isWrongSpeed(speed) {
			worst = max(worst, ratioError(float64(speed)))
		}
	}
	return worst
}

func (t thing) knownSpeeds() (count int) {
	for _, speed := range t.speeds {
		if speed.Known() {
			count++
		}
	}
	return count
}

// includes reports whether a subject belongs in this thing's row. A fit can fail on one display, so an unknown speed
// matches any speed.
func (t thing) includes(subject thing) bool {
	// A thing with a name may be drawn by several lines.
	if t.name != subject.name || t.name == "" && t.place != subject.place {
		return false
	}
	if t.worstError() == 0 && subject.worstError() == 0 {
		return true
	}
	for n, speed := range subject.speeds {
		if speed.Known() && speed != t.speeds[n] {
			return false
		}
	}
	return true
}

func (t *thing) add(subject thing) {
	t.subjects++
	for n, speed := range subject.speeds {
		if speed.Known() {
			t.speeds[n] = speed
		}
	}
}

// eachSubject returns one thing for each subject that has a speed. It uses the speed of the subject's group, so that
// the table agrees with the summary.
func eachSubject(displays []Display) (subjects []thing) {
	var origins []origin
	speeds := map[int][]stats.Measure{}
	for n, d := range displays {
		if d.origins != nil {
			origins = d.origins
		}
		for _, g := range d.Groups {
			for _, i := range g.members {
				if speeds[i] == nil {
					speeds[i] = slices.Repeat([]stats.Measure{stats.MeasureIf(false, 0)}, len(displays))
				}
				speeds[i][n] = stats.Measure(g.Speed)
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(speeds)) {
		subject := thing{speeds: speeds[i], subjects: 1}
		if i < len(origins) {
			subject.origin = origins[i]
		}
		subjects = append(subjects, subject)
	}
	return subjects
}

// thingsIn merges the subjects into things. Things with a wrong speed come first, sorted by how many displays they were
// measured on.
func thingsIn(displays []Display) (things []thing) {
	subjects := eachSubject(displays)
	// The subjects that were measured most fully start the rows, so that the others can join them.
	slices.SortStableFunc(subjects, func(a, b thing) int { return b.knownSpeeds() - a.knownSpeeds() })
	for _, subject := range subjects {
		if i := slices.IndexFunc(things, func(t thing) bool { return t.includes(subject) }); i >= 0 {
			things[i].add(subject)
		} else {
			things = append(things, subject)
		}
	}
	slices.SortStableFunc(things, func(a, b thing) int {
		return cmp.Or(b.knownSpeeds()-a.knownSpeeds(), cmp.Compare(b.worstError(), a.worstError()), b.subjects-a.subjects)
	})
	isRight := func(t thing) bool { return t.worstError() == 0 }
	wrong := slices.DeleteFunc(slices.Clone(things), isRight)
	right := slices.DeleteFunc(things, func(t thing) bool { return !isRight(t) })
	return append(wrong, right...)
}

func thingRows(displays []Display) (rows []Row) {
	things := thingsIn(displays)
	shown := len(things)
	if shown > mostThingRows {
		shown = mostThingRows - 1
	}
	rowsOf := map[origin]int{}
	for i, t := range things[:shown] {
		label := t.label()
		rowsOf[t.origin]++
		if number := rowsOf[t.origin]; number > 1 {
			label += fmt.Sprintf(" (thing %d)", number)
		}
		rows = append(rows, speedRow(label, things[i:i+1]))
	}
	if rest := things[shown:]; len(rest) > 0 {
		rows = append(rows, speedRow("speed of "+readable.Count(len(rest), "other thing"), rest))
	}
	return rows
}

// speedRow gives the speed that some things share on each display, or says that their speeds are mixed.
func speedRow(label string, things []thing) Row {
	row := Row{Label: label}
	for n := range things[0].speeds {
		var speeds []stats.Measure
		for _, t := range things {
			if t.speeds[n].Known() {
				speeds = append(speeds, t.speeds[n])
			}
		}
		cell := Cell{IsWrong: slices.ContainsFunc(speeds, isWrongSpeed)}
		switch {
		case len(speeds) == 0:
			cell = unknownCell
		case slices.Min(speeds) == slices.Max(speeds):
			cell.Text = speeds[0].Text("x%.2f")
		default:
			cell.Text = "mixed"
		}
		row.Cells = append(row.Cells, cell)
	}
	return row
}
