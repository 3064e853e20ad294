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

const (
	// A scale that is fitted to the window is rounded down to one of so many steps per unit.
	scaleSteps = 20
	// A presentation is never drawn at a smaller scale than this.
	leastSlideScale = 0.75
	histogramBins   = 40
)

// app is the state of the window. Each panel is a method, in a file of its own.
type app struct {
	*session.Session
	prefs        prefs.Prefs
	monitorScale float32
	style        style
	mono         *imgui.Font // It is nil in another program's window.

	runNumber     int // The views belong to this run.
	views         []*laneView
	lastRefresh   time.Time
	lastActive    time.Time // The window last had input, or something new to draw.
	seen          activity
	differingKeys []string // In these, the run is not as its preset says.
	zoneCosts     [][]string

	tuner          tuner
	presenting     bool
	wholeInspector bool // A lesson's page is put aside, to show every panel.
	inJavaScript   bool // The code is shown in JavaScript, and not in Go.

	picture       gamePicture
	surface       widgets.Surface
	sliders       map[string]*widgets.Slider
	refusals      map[string]string // Each says why a control's last value was refused.
	fields        map[string]*widgets.Field
	sideTab       string
	bottomTab     string
	dialog        *dialog
	dropped       []string // These files were dropped on the window.
	hiddenWatches map[string]bool
	heldKeys      map[string]bool // These are the game's keys, by name.

	// These are for tests that drive the window.
	spots      map[string][2]imgui.Vec2 // Unless it is nil, it notes where each control is.
	afterFrame func()
}

// laneView is what the window keeps of one lane.
type laneView struct {
	*source.Lane
	graph      widgets.Graph
	lastShown  int64   // This position was on view at the last layOut.
	showsAll   bool    // The graph keeps all frames in view.
	lastSpan   float64 // The last layOut gave the graph this span. Any other is the user's zoom.
	marksPast  bool    // The selection marks a past frame that is on view, and moves with it.
	breakpoint string  // If it stood at one in the last window frame, this describes it.

	// These are as of the last refresh, so that they can be read.
	reading    source.Reading
	recent     int64 // This position was on view.
	slowStatus loopcore.Status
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
	presetErr        error
	reason           string
	framesJudged     int64
}

func (a *app) activity() activity {
	lane := a.Run.Lane()
	_, frames := lane.History.Bounds()
	return activity{
		frames:       frames,
		pictures:     lane.Pictures,
		notice:       a.Notices.Last(),
		presetErr:    a.Presets.Err(),
		reason:       lane.Status.Reason,
		framesJudged: a.Diagnosis.FramesJudged(),
	}
}

func newApp(s *session.Session) *app {
	return &app{
		Session:       s,
		prefs:         prefs.Defaults(),
		monitorScale:  1,
		lastActive:    time.Now(),
		sliders:       map[string]*widgets.Slider{},
		refusals:      map[string]string{},
		fields:        map[string]*widgets.Field{},
		hiddenWatches: map[string]bool{},
		heldKeys:      map[string]bool{},
	}
}

// Close ends the session, and the window's own work in the background.
func (a *app) Close() error {
	a.tuner.job.Cancel()
	return a.Session.Close()
}

// restyle applies a change of theme or scale, between frames.
func (a *app) restyle() {
	want := style{light: a.prefs.Light, scale: a.prefs.Scale * a.monitorScale}
	size := imgui.CurrentIO().DisplaySize()
	fitting := func(width, height float32) float32 {
		exact := min(size.X/width, size.Y/height)
		return float32(int(scaleSteps*exact)) / scaleSteps
	}
	want.scale = min(want.scale, max(fitting(leastWidth, leastHeight), a.monitorScale))
	if a.presenting {
		want.scale = max(fitting(slideWidth, slideHeight), leastSlideScale)
	}
	if want == a.style {
		return
	}
	a.style = want
	theme := chart.Dark()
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
	flags := imgui.WindowFlagsNoDecoration | imgui.WindowFlagsNoMove | imgui.WindowFlagsNoSavedSettings | imgui.WindowFlagsNoScrollWithMouse
	if imgui.BeginV("loopscope", nil, flags) {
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
			v.selectSlowFrame(a.Run.Breakpoints().Slower)
		}
		v.breakpoint = breakpoint
	}
	io := imgui.CurrentIO()
	now := a.activity()
	pointerMoved := io.MouseDelta() != (imgui.Vec2{}) || io.MouseWheel() != 0
	inUse := imgui.IsAnyItemActive() || imgui.IsMouseDown(imgui.MouseButtonLeft)
	if now != a.seen || pointerMoved || inUse {
		a.seen = now
		a.lastActive = time.Now()
	}
	if time.Since(a.lastRefresh) >= slowInterval {
		a.refresh()
	}
}

// syncViews follows the session to a new source. Any control may cause one, so
// each panel that uses the views calls it first.
func (a *app) syncViews() {
	if a.runNumber == a.Run.Number() {
		return
	}
	a.runNumber = a.Run.Number()
	a.views = nil
	for _, lane := range a.Run.Lanes() {
		a.views = append(a.views, &laneView{Lane: lane, showsAll: a.Run.About().Complete})
	}
	clear(a.refusals)
	a.refresh()
}

func (a *app) refresh() {
	a.lastRefresh = time.Now()
	for _, v := range a.views {
		v.reading = v.Reading()
		v.figures = v.Totals().Figures()
		if !a.Run.About().Builtin {
			v.figures = v.figures.OfUnseenDrawing()
		}
		v.histogram = v.Totals().Histogram(histogramBins)
		v.recent, _ = v.Now()
		v.slowStatus = v.Status
	}
	a.differingKeys = a.Presets.Differences()
	a.zoneCosts = nil
}

// view returns the selected lane's view.
func (a *app) view() *laneView {
	a.syncViews()
	return a.views[a.Run.Selected()]
}

func (a *app) idle() bool {
	still := a.Run.Lane().Status.Paused || !a.Run.Can().Pause.OK()
	return still && time.Since(a.lastActive) > time.Second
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

// field draws a box to type in. Its state is kept under its ID.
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
	textEnd := imgui.ItemRectMax().X + gap + widgets.TextWidth(text)
	lineEnd := imgui.CursorScreenPos().X + imgui.ContentRegionAvail().X
	if textEnd > lineEnd {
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
