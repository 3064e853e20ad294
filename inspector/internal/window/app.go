package window

import (
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/stats"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/prefs"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
	"github.com/loopscope/loopscope/widgets/chart"
)

// slowInterval is how often numbers change on screen. Any faster is a blur.
const slowInterval = 250 * time.Millisecond

// app is the state of the window. Each panel is a method, in a file of its own.
type app struct {
	*session.Session
	prefs        prefs.Prefs
	monitorScale float32
	style        style
	mono         *imgui.Font // nil in another program's window

	run       int // the session's run that views belongs to
	views     []*laneView
	refreshed time.Time
	touched   time.Time
	seen      activity
	differs   []string
	zoneCosts [][]string

	tuner                      tuner
	presenting, wholeInspector bool
	inJavaScript               bool // The code is shown in JavaScript, and not in Go.

	surface            widgets.Surface
	sliders            map[string]*widgets.Slider
	refusals           map[string]string // why a slider's last value was refused
	fields             map[string]*widgets.Field
	sideTab, bottomTab string
	dialog             *dialog
	dropped            []string
	hiddenWatches      map[string]bool
	held               map[string]bool // game keys, by name

	// For tests that drive the window.
	spots      map[string][2]imgui.Vec2 // where controls are, if not nil
	afterFrame func()
}

// laneView is what the window keeps of one lane.
type laneView struct {
	*source.Lane
	graph      widgets.Graph
	shown      int64 // the position on view, as of the last layOut
	whole      bool  // the graph keeps all frames in view
	wholeSpan  float64
	marked     bool   // the selection follows it
	breakpoint string // If it stood at one in the last window frame, this describes it.
	reading    source.Reading
	recent     int64           // the newest position, as of the last refresh
	slowStatus loopcore.Status // as of the last refresh
	figures    stats.Figures
	histogram  stats.Histogram
}

type style struct {
	light bool
	scale float32
}

// activity changes whenever there is something new to draw.
type activity struct {
	frames, pictures int64
	notice           session.Notice
	fault            error
	reason           string
	judged           int64
}

func (a *app) activity() activity {
	_, frames := a.Run.Lane().History.Bounds()
	return activity{
		frames: frames, pictures: a.Run.Lane().Pictures, notice: a.Notices.Last(), fault: a.Presets.Err(),
		reason: a.Run.Lane().Status.Reason, judged: a.Diagnosis.FramesJudged(),
	}
}

func newApp(s *session.Session) *app {
	return &app{
		Session: s, prefs: prefs.Defaults(), monitorScale: 1, touched: time.Now(),
		sliders: map[string]*widgets.Slider{}, refusals: map[string]string{}, fields: map[string]*widgets.Field{},
		hiddenWatches: map[string]bool{}, held: map[string]bool{},
	}
}

// Close ends the session, and the window's own work in the background.
func (a *app) Close() error {
	a.tuner.job.Cancel()
	return a.Session.Close()
}

// restyle applies a change of theme or scale, between frames.
func (a *app) restyle() {
	want := style{a.prefs.Light, a.prefs.Scale * a.monitorScale}
	size := imgui.CurrentIO().DisplaySize()
	fitting := func(width, height float32) float32 { return float32(int(20*min(size.X/width, size.Y/height))) / 20 }
	want.scale = min(want.scale, max(fitting(leastWidth, leastHeight), a.monitorScale))
	if a.presenting {
		want.scale = max(fitting(slideWidth, slideHeight), 0.75)
	}
	if want == a.style {
		return
	}
	theme := chart.Dark()
	a.style = want
	if want.light {
		theme = chart.Light()
	}
	widgets.SetTheme(theme, want.scale)
}

// frame builds one frame of our own window.
func (a *app) frame() {
	a.update()
	imgui.SetNextWindowPos(imgui.Vec2{})
	imgui.SetNextWindowSize(imgui.CurrentIO().DisplaySize())
	if imgui.BeginV("loopscope", nil, imgui.WindowFlagsNoDecoration|imgui.WindowFlagsNoMove|imgui.WindowFlagsNoSavedSettings|imgui.WindowFlagsNoScrollWithMouse) {
		a.keys()
		a.layout()
		a.showDialog()
	}
	imgui.End()
}

// update takes in what happened since the last frame.
func (a *app) update() {
	if len(a.dropped) > 0 {
		a.Notices.Report(a.Files.Open(a.dropped[0]))
		a.dropped = nil
	}
	a.Poll()
	a.syncViews()
	for _, v := range a.views {
		breakpoint := ""
		if v.Status.AtBreakpoint {
			breakpoint = v.Status.Reason
		}
		if v.Status.AtBreakpoint && breakpoint != v.breakpoint {
			a.showPresent() // No older frame may pass for the one that hit it.
		}
		v.breakpoint = breakpoint
	}
	io, now := imgui.CurrentIO(), a.activity()
	pointerMoved := io.MouseDelta() != (imgui.Vec2{}) || io.MouseWheel() != 0
	inUse := imgui.IsAnyItemActive() || imgui.IsMouseDown(imgui.MouseButtonLeft)
	if now != a.seen || pointerMoved || inUse {
		a.seen = now
		a.touched = time.Now()
	}
	if time.Since(a.refreshed) >= slowInterval {
		a.refresh()
	}
}

// syncViews follows the session to a new source. Any control may cause one, so
// each panel that uses the views calls it first.
func (a *app) syncViews() {
	if a.run == a.Run.Number() {
		return
	}
	a.run = a.Run.Number()
	a.views = nil
	for _, lane := range a.Run.Lanes() {
		a.views = append(a.views, &laneView{Lane: lane, whole: a.Run.About().Complete})
	}
	clear(a.refusals)
	a.refresh()
}

func (a *app) refresh() {
	a.refreshed = time.Now()
	for _, v := range a.views {
		v.reading = v.Reading()
		v.figures = v.Totals().Figures()
		v.histogram = v.Totals().Histogram(40)
		v.recent, _ = v.Now()
		v.slowStatus = v.Status
	}
	a.differs = a.Presets.Differences()
	a.zoneCosts = nil
}

// view returns the selected lane's view.
func (a *app) view() *laneView {
	a.syncViews()
	return a.views[a.Run.Selected()]
}

func (a *app) idle() bool {
	still := a.Run.Lane().Status.Paused || !a.Run.Can().Pause.OK()
	return still && time.Since(a.touched) > time.Second
}

// spot notes where the last item is.
func (a *app) spot(name string) {
	if a.spots != nil && imgui.IsItemVisible() {
		a.spots[name] = [2]imgui.Vec2{imgui.ItemRectMin(), imgui.ItemRectMax()}
	}
}

func (a *app) button(b widgets.Button) bool {
	defer a.spot(b.Label)
	return b.Draw()
}

func (a *app) checkbox(label, hint string, on bool) (toggled bool) {
	toggled = imgui.Checkbox(label, &on)
	a.spot(label)
	widgets.Hint(hint)
	return toggled
}

// field is a box to type in, of a width, with its state kept by ID.
func (a *app) field(id string, width float32, value, placeholder string) (typed string, done bool) {
	if a.fields[id] == nil {
		a.fields[id] = new(widgets.Field)
	}
	imgui.SetNextItemWidth(width * widgets.Scale())
	defer a.spot(id)
	return a.fields[id].Draw(id, value, placeholder)
}

// label writes text on the last item's line if it fits, level with buttons.
func label(text string, color loopcore.Color) {
	widgets.Beside(widgets.TextWidth(text))
	imgui.AlignTextToFramePadding()
	widgets.Text(text, color)
}

// besideOrNothing writes on the last item's line, if there is room there.
func besideOrNothing(text string, color loopcore.Color) bool {
	gap := 14 * widgets.Scale()
	if imgui.ItemRectMax().X+gap+widgets.TextWidth(text) > imgui.CursorScreenPos().X+imgui.ContentRegionAvail().X {
		return false
	}
	imgui.SameLineV(0, gap)
	widgets.Text(text, color)
	return true
}

// room returns the space left in the panel, in our pixels.
func room() (width, height float64) {
	size := imgui.ContentRegionAvail()
	return float64(size.X / widgets.Scale()), float64(size.Y / widgets.Scale())
}
