// Package classroom is the logic of the course's site. It runs a lesson, and says what the web page should show. It
// uses no browser API, so it is tested without a browser. The command in wasm compiles it to WebAssembly, and
// out/site has the JavaScript that calls it.
//
// A Classroom holds a session.Core, which is the part of a session that runs a lesson. So the window and the site
// share every rule, control and reply.
//
// In each browser frame:
//
//  1. out/site/files/page.js passes the elapsed time to Classroom.Frame. The lanes have no goroutine in the
//     browser, and run inside that call.
//  2. Frame returns a View of the text and controls, if that has changed. It also returns the shapes of each
//     drawing that has changed. paint.js paints the shapes, and makes HTML elements for their text.
//  3. When nothing can change, or the stage is scrolled off the screen, page.js stops requesting frames.
//
// For the homework, homework.MarkPlayed gets a probe.Player that starts a web worker for each run. The worker's
// script is out/site/player, joined with the probe's own clock.js, timers.js and display.js.
package classroom

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/inspector/internal/progress"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// rewindBytes is the memory for stepping back. It holds a few seconds of any lesson, and is small enough for a
// phone.
const rewindBytes = 4 << 20

// Classroom is one student's visit. One goroutine uses it.
type Classroom struct {
	core   session.Core
	course []*lesson
	looks  Looks

	visit visit
	stage stage
}

// Looks holds the student's display preferences.
type Looks struct {
	IsDark bool `json:"isDark"`
	// PrefersStills is set for reduced motion. A run then jumps straight to its result, until the student presses
	// Play.
	PrefersStills bool `json:"prefersStills"`
}

// visit is the state of the open page. Opening another page replaces it.
type visit struct {
	lesson *lesson
	// asWritten has the settings that the lesson gives this page. The address lists only the differences from them.
	asWritten  lanes.Spec
	refusals   map[string]string // Why each control's last value was refused, by the control's key.
	notice     string
	hasPlayed  bool // The student has pressed Play.
	wantsStart bool // The student restarted or stepped after the last change, so do not jump to the result.

	isStale   bool // The view has changed since it was last sent.
	sinceView time.Duration
	lastView  string
}

// New returns a Classroom with the built-in lessons and the teacher's own.
func New(own []catalog.Lesson) (*Classroom, error) {
	core, err := session.StartCore(rewindBytes)
	return &Classroom{core: core, course: courseOf(own)}, err
}

// SetLooks applies from the next frame.
func (c *Classroom) SetLooks(looks Looks) { c.looks = looks }

// AddProgress merges in progress that the browser has stored, from an earlier visit or another tab.
func (c *Classroom) AddProgress(stored string) error {
	book, err := progress.Read("the progress in this browser", strings.NewReader(stored))
	ours := c.core.Progress.Book()
	for name, lesson := range book {
		// The teacher may have changed the lesson since then. So keep the current title and counts, and take only
		// the stored page results.
		if known, isKnown := ours[name]; isKnown {
			known.Pages = lesson.Pages
			lesson = known
		}
		ours.Add(name, lesson)
	}
	c.visit.isStale = true
	return err
}

// Progress returns the student's progress, in the format of progress.json.
func (c *Classroom) Progress() string { return string(c.core.Progress.Book().Encode()) }

// Open shows the page at an address. If the address has invalid settings, the page opens without them, and the view
// has a notice.
func (c *Classroom) Open(text string) error {
	a, err := parseAddress(text)
	if err != nil {
		return err
	}
	l, err := c.find(a.lesson)
	if err != nil {
		return err
	}
	content, err := l.read()
	if err != nil {
		return err
	}
	if a.page >= len(content.Pages) {
		return fmt.Errorf("%s has no page %d", l.title(), a.page+1)
	}
	name := l.name
	if name == catalog.Sandbox {
		name = "" // The sandbox is not recorded in the student's progress.
	}
	c.core.Presets.Show(name, content, a.page)
	c.visit = visit{lesson: l, asWritten: c.core.Settings.Spec(), refusals: map[string]string{}, isStale: true}
	c.stage = stage{run: c.core.Run, slots: map[string]*slot{}}
	if len(a.settings) > 0 {
		c.applyLink(a.settings)
	}
	return nil
}

func (c *Classroom) applyLink(settings loopcore.Patch) {
	if err := c.edit(settings); err != nil {
		c.visit.notice = "The settings in this link were left out: " + err.Error()
		return
	}
	c.core.Lesson.TakeSettingsAsGiven()
	// Skip the question. It asks about the page's own settings, and the link has changed them.
	if c.core.Lesson.Asking() {
		c.core.Lesson.Predict(session.Revealed)
		c.core.Lesson.Answer()
	}
	c.core.Advance(0)
	c.core.Settings.Reset() // Restart, so that the whole run uses the link's settings.
}

func (c *Classroom) edit(patch loopcore.Patch) error {
	settings, err := c.core.Settings.Spec().Settings.Apply(patch)
	if err != nil {
		return err
	}
	if settings.Clock != loopcore.Modelled || patch["scene"] != "" && lanes.OnlyCostMatters(settings) {
		return errors.New("that needs a live clock, which only the loopscope program has")
	}
	return c.core.Settings.Edit(patch)
}

func (c *Classroom) page() *presets.Page { return c.core.Presets.Page() }

func (c *Classroom) isPaused() bool { return c.core.Run.Lane().Status.Paused }

// Command is what the student does on a page.
type Command struct {
	Do     string  `json:"do"`
	Key    string  `json:"key"`
	Text   string  `json:"text"`
	Number float64 `json:"number"`
}

// Obey carries out a command. The next Frame shows the result.
func (c *Classroom) Obey(command Command) {
	run, lesson := c.core.Run, c.core.Lesson
	switch op := loopcore.Op(command.Do); op {
	case "predict":
		lesson.Predict(cmp.Or(int(command.Number), session.Revealed))
	case "answer":
		lesson.Answer()
	case "solve":
		lesson.Solve()
		c.refreshStill()
	case "forward":
		if !c.clickTurnsPage() {
			lesson.Forward()
		}
	case "choose":
		c.choose(command.Key, command.Text)
	case "type":
		c.choose(command.Key, c.withUnit(command.Key, command.Text))
	case "let-go":
		lesson.HoldVerdict(false)
	case "slide":
		lesson.HoldVerdict(true)
		if control, ok := c.core.Settings.Control(command.Key); ok && control.Format != nil {
			c.choose(command.Key, control.Format(control.Scale.Value(command.Number)))
		}
	case "playback":
		run.SetSpeed(command.Number)
	case "restart":
		c.visit.wantsStart = true
		c.core.Settings.Reset()
	case loopcore.Resume:
		c.visit.hasPlayed = true
		if lesson.HasStopped() {
			lesson.RunAgain()
		} else {
			run.Send(op)
		}
	case loopcore.Pause, loopcore.StepLine, loopcore.StepUpdate, loopcore.StepFrame, loopcore.StepBack:
		c.visit.wantsStart = true
		run.Send(op)
	case loopcore.Input:
		// A student who drags the scene wants to see it move, even with reduced motion.
		if c.showsStills() {
			c.Obey(Command{Do: string(loopcore.Resume)})
		}
		run.Source().Send(0, loopcore.Command{Op: op, Name: command.Key, Value: command.Number})
		return
	default:
	}
	c.visit.isStale = true
}

// clickTurnsPage reports whether PageDown should turn the page: there is no answer left to show, and no code left
// to step.
func (c *Classroom) clickTurnsPage() bool {
	lesson := c.core.Lesson
	return !lesson.AwaitsAnswer() && !lesson.StepsCode()
}

// withUnit adds a unit to a duration that was typed as a bare number. It uses the unit shown beside the text box.
func (c *Classroom) withUnit(name, typed string) string {
	control, _ := c.core.Settings.Control(name)
	if key, err := loopcore.LookupKey(name); err == nil && key.Unit == "s" && isNumber(typed) {
		_, unit := splitUnit(control.Shown)
		return strings.TrimSpace(typed) + unit
	}
	return typed
}

func (c *Classroom) choose(key, text string) {
	delete(c.visit.refusals, key)
	if err := c.core.Settings.Choose(key, text); err != nil {
		c.visit.refusals[key] = err.Error()
		return
	}
	c.refreshStill()
}

// snapToRefresh removes timer noise from a frame time of a 60 or 120 Hz screen. Without it, the modelled 60 Hz
// display would sometimes get two refreshes in one browser frame, or none, and smooth motion would judder.
func snapToRefresh(elapsed time.Duration) time.Duration {
	// The beat is 1/120 s, rounded up like the time of a modelled refresh. The noise allows for browsers that round
	// times to 1 ms.
	const beat, noise = time.Second/120 + 1, 1100 * time.Microsecond
	if even := elapsed.Round(beat); even > 0 && (even-elapsed).Abs() <= noise {
		return even
	}
	return elapsed
}
