package classroom

import (
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/glossary"
	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/loopcode"
	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// Stage is everything beside a page's text: the meter, the drawings and the code.
type Stage struct {
	Gauges []slides.Gauge `json:"gauges"`
	Panels []Panel        `json:"panels"`
	Code   *Code          `json:"code"`

	IsPaused   bool    `json:"isPaused"`
	HasStopped bool    `json:"hasStopped"`
	State      string  `json:"state"`
	Playback   float64 `json:"playback"`
}

// Panel describes where one drawing goes on the page.
type Panel struct {
	ID    string `json:"id"`
	Group string `json:"group"` // The panels of a group share a card.
	Shows string `json:"shows"` // A description for screen readers.
	// Only a scene has these.
	Title        string `json:"title"`
	Notes        string `json:"notes"`
	TakesPointer bool   `json:"takesPointer"`

	Height float64 `json:"height"`

	draw    func(*loopcore.Canvas)
	isScene bool
}

// Code is the loop's source, with live values. A loop that models an engine has no Lines, only a description in
// Words.
type Code struct {
	Lines []CodeLine `json:"lines"`
	Words string     `json:"words"`
}

// CodeLine is one line of Code.
type CodeLine struct {
	Code  string `json:"code"`
	Value string `json:"value"`
	IsLit bool   `json:"isLit"`
}

// These heights are in px.
const (
	// Together the scenes get scenesHeight. Each scene's height stays between leastScene and tallestScene.
	scenesHeight = 300
	leastScene   = 96
	tallestScene = 240
	// sceneOverCode is a scene's height on a page with code. The longest code then still fits on a laptop screen.
	sceneOverCode = 110
	diagramHeight = 170
	graphHeight   = 130
	trackHeight   = 72
	axisHeight    = loopcore.TextHeight + 2
)

func (c *Classroom) viewOfStage() Stage {
	lane, shown := c.core.Run.Lane(), slides.Shown(c.page())
	s := Stage{
		Gauges: []slides.Gauge{}, IsPaused: c.isPaused(), HasStopped: c.core.Lesson.HasStopped(),
		State: "Running", Playback: c.core.Run.View().Speed,
	}
	if s.IsPaused {
		s.State = slides.PausedWhere(&lane.Status)
	}
	if lane.Panic != "" {
		s.State = "Stopped by a fault in loopscope"
	}
	if slices.Contains(shown, "meter") {
		s.Gauges = slides.MeterOf(lane.Reading(), lane.Figures()).Gauges()
		if c.visit.lesson.name != catalog.Sandbox {
			s.Gauges = slides.Taught(s.Gauges, lessons.Texts(*c.page()))
		}
	}
	s.Panels = append(c.scenes(shown), c.pictures(shown)...)
	if slices.Contains(shown, "code") {
		code, hasAccumulator := c.code()
		s.Code = code
		if hasAccumulator {
			s.Panels = append(s.Panels, Panel{
				ID: "accumulator", Group: "code", Shows: glossary.Accumulator.String(), Height: slides.AccumulatorHeight,
				draw: func(canvas *loopcore.Canvas) { slides.Accumulator(canvas, &c.core.Run.Lane().Status) },
			})
		}
	}
	c.stage.panels = s.Panels
	return s
}

func (c *Classroom) scenes(shown []string) []Panel {
	panels := []Panel{}
	if !slices.Contains(shown, "scene") {
		return panels
	}
	all := c.core.Run.Lanes()
	height := min(max(scenesHeight/float64(len(all)), leastScene), tallestScene)
	if slices.Contains(shown, "code") {
		height = sceneOverCode
	} else if slices.ContainsFunc(shown, func(name string) bool { return name != "scene" && name != "meter" && name != "strip" }) {
		height = min(height, scenesHeight/2)
	}
	for i, lane := range all {
		settings := lane.Status.Settings
		scene := Panel{
			ID: fmt.Sprint("scene ", i), Group: "scene", Shows: "The scene " + settings.Scene + ", as the game draws it", Height: height,
			Title: slides.SceneTitle(all, i), TakesPointer: lanes.TakesPointer(settings), isScene: true,
			draw: func(canvas *loopcore.Canvas) { drawScene(canvas, c.core.Run.Lanes()[i]) },
		}
		if _, hasFrames := lane.Now(); hasFrames && len(all) > 1 {
			var notes []string
			for _, note := range slides.NotesOn(lane.Reading(), all) {
				notes = append(notes, note.Text)
			}
			scene.Notes = strings.Join(notes, ", ")
		}
		panels = append(panels, scene)
		if slices.Contains(shown, "strip") && (lanes.MovesSteadily(settings) || c.visit.lesson.name != catalog.Sandbox) {
			panels = append(panels, c.strip(i))
		}
	}
	return panels
}

func (c *Classroom) strip(lane int) Panel {
	rows := 2.0
	if len(c.core.Run.Lanes()) > 2 {
		rows = 1
	}
	draw := func(canvas *loopcore.Canvas) {
		l := c.core.Run.Lanes()[lane]
		if now, ok := l.Now(); ok {
			chart.Strip(canvas, &l.History, now)
		}
	}
	return Panel{ID: fmt.Sprint("strip ", lane), Group: "scene", Shows: glossary.Comb.String(), Height: rows * chart.StripRow, draw: draw}
}

// pictures returns the panels that are drawn from the lanes' frames. Each panel fetches the lanes every time it
// draws, because a restart replaces them.
func (c *Classroom) pictures(shown []string) (panels []Panel) {
	run := c.core.Run
	for _, p := range slides.PicturesIn(shown) {
		draw := func(canvas *loopcore.Canvas) { p.Draw(canvas, run.Lanes()) }
		panels = append(panels, Panel{ID: p.Name, Group: p.Name, Shows: p.Shows, Height: p.Height(len(run.Lanes())), draw: draw})
	}
	if slices.Contains(shown, "diagram") {
		draw := func(canvas *loopcore.Canvas) { slides.Diagram(canvas, run.Lane()) }
		panels = append(panels, Panel{ID: "diagram", Group: "diagram", Shows: "Each frame, joined to the updates that it ran", Height: diagramHeight, draw: draw})
	}
	before := len(panels)
	addGraph := func(id, shows string, height float64, draw func(slides.Graphs, *loopcore.Canvas)) {
		panels = append(panels, Panel{ID: id, Group: "graphs", Shows: shows, Height: height, draw: func(canvas *loopcore.Canvas) {
			draw(slides.Graphs{Lanes: run.Lanes()}, canvas)
		}})
	}
	if slices.Contains(shown, "graph") {
		addGraph("graph", "A graph with a bar for the time of each frame", graphHeight, slides.Graphs.FrameTimes)
	}
	if slices.Contains(shown, "updates") {
		addGraph("updates", "A graph of the updates in each frame", trackHeight, slides.Graphs.Updates)
		if lanes.HasAccumulator(run.Lane().Status.Settings) {
			addGraph("held", "A graph of the accumulator after each frame", trackHeight, slides.Graphs.Accumulator)
		}
	}
	if len(panels) > before {
		addGraph("axis", "The time axis of the graphs", axisHeight, slides.Graphs.Axis)
	}
	return panels
}

func (c *Classroom) code() (code *Code, hasAccumulator bool) {
	status := &c.core.Run.Lane().Status
	unused := loopcode.UnusedInLesson(status.Settings, c.core.Settings.Setup().Given(0))
	loop, hasCode := loopcode.Of(status.Settings, unused)
	code = &Code{Lines: []CodeLine{}}
	if !hasCode {
		code.Words = loopcode.NamedRule(status.Settings.Loop)
		return code, false
	}
	for _, line := range loop.Listing(loopcode.JS) {
		code.Lines = append(code.Lines, CodeLine{
			Code: line.Shown(loopcode.JS), Value: line.Value(status), IsLit: status.Paused && line.RunsIn(status.Phase),
		})
	}
	if status.Paused {
		code.Words = loopcode.Explain(status)
	}
	return code, loop.HasAccumulator()
}
