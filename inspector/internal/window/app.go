package window

import (
	"time"

	"github.com/AllenDang/cimgui-go/imgui"

	"github.com/loopscope/loopscope/inspector/internal/out/diagrams"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/prefs"
	"github.com/loopscope/loopscope/inspector/internal/window/ui"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets"
)

const (
	// When the scale is fitted to the window's size, it is rounded down to a multiple of 1/scaleSteps.
	scaleSteps = 20
	// A presentation is never drawn at a smaller scale than this.
	leastSlideScale = 0.75
	// The user's scale is reduced if it would leave less room than this, in unscaled px. So 200% needs a window
	// of 1280 by 800 px.
	leastWidth, leastHeight = 640, 400
	// restAfter is how long the window keeps drawing at full rate after the last input or change.
	restAfter = time.Second
)

// app joins the panels to a session. Each panel is a type of its own, and takes only what it needs.
type app struct {
	session      *session.Session
	prefs        prefs.Prefs
	monitorScale float32
	style        style

	views    *views
	dialogs  *dialogs
	commands *commands
	keyboard *keyboard
	layout   *layout
	game     *gamePanel
	tuner    *tunerPanel

	lastActive time.Time // This is when the window last had input, or something new to draw.
	seen       activity
	notedRun   int      // This Run.Number has been added to the lists of recent files and games.
	dropped    []string // These files were dropped on the window.

	afterFrame func() // Tests that drive the window set this hook.
}

type style struct {
	light bool
	scale float32
}

// activity is a comparable summary of what the window shows. When it changes, there is something new to draw.
type activity struct {
	frames, pictures, output int64
	notice                   session.Notice
	presetErr                error
	state                    state
	framesJudged             int64
	phase                    loopcore.Phase
	skippedAt                time.Duration
	filmed                   pairMoment
	isChecking               bool
	tuned                    float64 // This is the fraction of the tuner's work that is done.
}

func (a *app) activity() activity {
	s := a.session
	if a.commands.showsCheck() {
		// Ignore the live game's frames. They are hidden, and redrawing for them would take CPU time from the check.
		return activity{notice: s.Notices.Last(), filmed: a.commands.pair.now(), isChecking: s.Check.IsBusy()}
	}
	lane := s.Run.Lane()
	_, frames := lane.History.Bounds()
	tuned, _, _ := s.Tuner.Progress()
	return activity{
		frames:       frames,
		pictures:     lane.Pictures,
		output:       lane.OutputLines,
		notice:       s.Notices.Last(),
		presetErr:    s.Presets.Err(),
		state:        stateOf(s.Run, s.Files, s.Game),
		phase:        lane.Status.Phase,
		skippedAt:    lane.Status.SkippedAt,
		tuned:        tuned,
		framesJudged: s.Diagnosis.FramesJudged(),
	}
}

func newApp(s *session.Session) *app {
	a := &app{session: s, prefs: prefs.Defaults(), monitorScale: 1, lastActive: time.Now(), dialogs: new(dialogs)}
	views := &views{run: s.Run, diagnosis: s.Diagnosis}
	a.views = views
	screen := &screen{prefs: &a.prefs}
	files := &fileDialogs{dialogs: a.dialogs, prefs: &a.prefs, run: s.Run, files: s.Files, game: s.Game, exports: s.Exports}
	paste := &codeOffer{game: s.Game, notices: s.Notices, dialogs: a.dialogs}
	a.tuner = &tunerPanel{tuner: s.Tuner, run: s.Run, game: s.Game, presets: s.Presets, notices: s.Notices, dialogs: a.dialogs, paste: paste}
	commands := &commands{
		run: s.Run, notices: s.Notices, settings: s.Settings, lesson: s.Lesson, game: s.Game, check: s.Check, project: s.Project,
		views: views, screen: screen, files: files, dialogs: a.dialogs, tuner: s.Tuner,
	}
	a.commands = commands
	a.keyboard = &keyboard{run: s.Run, notices: s.Notices, commands: commands, dialogs: a.dialogs, held: map[string]bool{}}
	a.game = &gamePanel{run: s.Run, views: views, commands: commands}

	controls := &controls{run: s.Run, settings: s.Settings}
	plots := &plots{run: s.Run, diagnosis: s.Diagnosis, views: views}
	flame := &flamePane{}
	header := &header{run: s.Run, files: s.Files, game: s.Game, diagnosis: s.Diagnosis, views: views, commands: commands}
	status := &statusBar{run: s.Run, notices: s.Notices, presets: s.Presets, diagnosis: s.Diagnosis, commands: commands}
	scene := &scenePanel{run: s.Run, settings: s.Settings, views: views}
	timeline := &timelinePanel{run: s.Run, diagnosis: s.Diagnosis, game: s.Game, views: views, commands: commands, plots: plots, flame: flame}
	code := &codePanel{run: s.Run, settings: s.Settings, views: views}
	displays := &checkOffer{check: s.Check, game: s.Game, notices: s.Notices, views: views, commands: commands}
	commands.pair = &pairPanel{check: s.Check, offer: displays, files: files}
	breakpoints := &breakpointPanel{run: s.Run, views: views}
	welcome := &welcome{prefs: &a.prefs, run: s.Run, commands: commands}
	lessons := lessonLink{game: s.Game, notices: s.Notices}
	a.layout = &layout{
		run: s.Run, files: s.Files, views: views, screen: screen,
		menus:  &menuBar{run: s.Run, presets: s.Presets, progress: s.Progress, game: s.Game, notices: s.Notices, screen: screen, commands: commands},
		header: header, status: status, welcome: welcome, scene: scene, game: a.game, timeline: timeline, code: code,
		tuner: a.tuner, breakpoints: breakpoints,
		check: &checkView{
			check: s.Check, commands: commands, pair: commands.pair, lessons: lessons,
			list:   &changeList{check: s.Check, game: s.Game, project: s.Project, notices: s.Notices, views: views, files: files},
			source: &sourcePanel{check: s.Check, lessons: lessons, project: s.Project, notices: s.Notices, dialogs: a.dialogs},
		},
		settings: &settingsPanel{
			run: s.Run, settings: s.Settings, notices: s.Notices, game: s.Game,
			controls: controls, breakpoints: breakpoints, displays: displays,
			preset: &presetPanel{run: s.Run, presets: s.Presets, settings: s.Settings, notices: s.Notices, dialogs: a.dialogs},
		},
		fileBar:  &fileBar{run: s.Run, files: s.Files, settings: s.Settings},
		motion:   &motionPanel{plots: plots},
		latency:  &latencyPanel{run: s.Run, settings: s.Settings, notices: s.Notices, views: views, share: diagrams.UsualShare},
		zones:    &zonesPanel{diagnosis: s.Diagnosis, views: views, plots: plots, flame: flame, sortedBy: 1},
		watches:  &watchesPanel{views: views, plots: plots},
		output:   &outputPanel{run: s.Run},
		figures:  &figuresPanel{run: s.Run, files: s.Files, diagnosis: s.Diagnosis, views: views},
		frame:    &framePanel{views: views},
		compared: &comparePanel{run: s.Run, files: s.Files, views: views, flame: flame, lessons: lessons},
		findings: &findingsPanel{
			run: s.Run, diagnosis: s.Diagnosis, settings: s.Settings, notices: s.Notices, views: views, displays: displays, welcome: welcome,
			files: s.Files, paste: paste, lessons: lessons,
		},
		lesson: &lessonPanel{
			run: s.Run, presets: s.Presets, lesson: s.Lesson, screen: screen,
			header: header, words: &wordsPanel{presets: s.Presets, lesson: s.Lesson, screen: screen, controls: controls},
			scene: scene, game: a.game, timeline: timeline, code: code, displays: displays,
		},
	}
	return a
}

// Close ends the session.
func (a *app) Close() error { return a.session.Close() }

// restyle applies any change of theme or scale. It also hides all tooltips in presentation mode. Call it between frames.
func (a *app) restyle() {
	want := style{light: a.prefs.Light, scale: a.prefs.Scale * a.monitorScale}
	size := imgui.CurrentIO().DisplaySize()
	fitting := func(width, height float32) float32 {
		exact := min(size.X/width, size.Y/height)
		return float32(int(scaleSteps*exact)) / scaleSteps
	}
	want.scale = min(want.scale, max(fitting(leastWidth, leastHeight), a.monitorScale))
	if a.layout.screen.presenting {
		want.scale = max(fitting(slideWidth, slideHeight), leastSlideScale)
	}
	widgets.MuteTooltips(a.layout.screen.presenting)
	if want != a.style {
		a.style = want
		ui.SetTheme(want.light, want.scale)
	}
}

// frame builds one frame of the standalone window. A program that embeds the panels uses Panels instead.
func (a *app) frame() {
	a.update()
	imgui.SetNextWindowPos(imgui.Vec2{})
	imgui.SetNextWindowSize(imgui.CurrentIO().DisplaySize())
	const flags = imgui.WindowFlagsNoDecoration | imgui.WindowFlagsNoMove | imgui.WindowFlagsNoSavedSettings |
		imgui.WindowFlagsNoScrollWithMouse | imgui.WindowFlagsNoBackground
	imgui.PushStyleVarVec2(imgui.StyleVarWindowPadding, imgui.Vec2{})
	open := imgui.BeginV("loopscope", nil, flags)
	imgui.PopStyleVar()
	if open {
		a.takeKeys()
		a.layout.draw(ui.Screen())
		a.dialogs.draw()
	}
	imgui.End()
}

func (a *app) takeKeys() {
	if a.keyboard.take() {
		a.lastActive = time.Now()
	}
}

// update opens dropped files, polls the session, and notes any activity. It runs at the start of each frame.
func (a *app) update() {
	s := a.session
	if len(a.dropped) > 0 {
		a.dialogs.close()
		s.Notices.Report(a.commands.files.openDropped(a.dropped))
	}
	a.dropped = nil
	s.Exports.Light = a.prefs.Light
	s.Poll()
	a.views.update()
	if a.notedRun != s.Run.Number() {
		a.notedRun = s.Run.Number()
		a.commands.files.noteRecent()
	}
	input := imgui.CurrentIO()
	now := a.activity()
	pointerMoved := input.MouseDelta() != (imgui.Vec2{}) || input.MouseWheel() != 0
	inUse := imgui.IsAnyItemActive() || imgui.IsMouseDown(imgui.MouseButtonLeft)
	if now != a.seen || pointerMoved || inUse {
		a.seen = now
		a.lastActive = time.Now()
	}
}

func (a *app) isIdle() bool {
	run := a.session.Run
	still := run.Lane().Status.Paused || !run.Can().Pause.OK() || a.commands.showsCheck()
	return still && !a.session.Tuner.IsMeasuring() && time.Since(a.lastActive) > restAfter
}
