// Package classroom is the course's site without its page: it runs a lesson through a
// session's Core, and says what to show. The command in wasm hands it to the browser,
// and out/site has the script around it. It uses no browser, so it is tested without one.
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

// past is the bytes kept for stepping back: some seconds of any lesson, and little for a phone.
const past = 4 << 20

// Classroom is one student's visit. One goroutine uses it.
type Classroom struct {
	core   session.Core
	course []*lesson
	looks  Looks

	visit visit
	stage stage
}

// Looks is what the student's browser asks for.
type Looks struct {
	IsDark bool `json:"isDark"`
	// PrefersStills has a run go straight to its result, until the student presses Play.
	PrefersStills bool `json:"prefersStills"`
}

// visit is what belongs to the page on view.
type visit struct {
	lesson *lesson
	// asWritten has the page's own settings, from which the address gives the changes.
	asWritten  lanes.Spec
	refusals   map[string]string // Each says why a control's last value was refused.
	notice     string
	hasPlayed  bool // The student has pressed Play.
	wantsStart bool // They have restarted or stepped since their last change, so a run at its start stays there.

	isStale   bool // The view has changed since it was last sent.
	sinceView time.Duration
	lastView  string
}

// New starts a visit to our lessons, and to a teacher's own.
func New(own []catalog.Lesson) (*Classroom, error) {
	core, err := session.StartCore(past)
	return &Classroom{core: core, course: courseOf(own)}, err
}

// SetLooks applies from the next frame.
func (c *Classroom) SetLooks(looks Looks) { c.looks = looks }

// AddProgress merges in what another visit has stored.
func (c *Classroom) AddProgress(stored string) error {
	book, err := progress.Read("the progress in this browser", strings.NewReader(stored))
	ours := c.core.Progress.Book()
	for name, lesson := range book {
		// The teacher may have changed the lesson since it was stored, so only its pages are taken.
		if known, isKnown := ours[name]; isKnown {
			known.Pages = lesson.Pages
			lesson = known
		}
		ours.Add(name, lesson)
	}
	c.visit.isStale = true
	return err
}

// Progress has the form of progress.json.
func (c *Classroom) Progress() string { return string(c.core.Progress.Book().Encode()) }

// Open turns to a page. Settings that it cannot take are left out, and the view says why.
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
		name = "" // It is no part of the student's progress.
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
	// Whoever sends settings has got past the question, which is about the page's own.
	if c.core.Lesson.Asking() {
		c.core.Lesson.Predict(session.Revealed)
		c.core.Lesson.Answer()
	}
	c.core.Advance(0)
	c.core.Settings.Reset() // The run then has those settings from its start.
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

// Obey carries out a command. The next Frame shows what came of it.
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
		// Whoever drags wants to see it move.
		if c.showsStills() {
			c.Obey(Command{Do: string(loopcore.Resume)})
		}
		run.Source().Send(0, loopcore.Command{Op: op, Name: command.Key, Value: command.Number})
		return
	default:
	}
	c.visit.isStale = true
}

// clickTurnsPage reports whether the page has nothing more for a clicker to do.
func (c *Classroom) clickTurnsPage() bool {
	lesson := c.core.Lesson
	return !lesson.AwaitsAnswer() && !lesson.StepsCode()
}

// withUnit gives a time that was typed as a bare number the unit that stands beside its box.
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

// evened takes the noise out of the time between two frames of a 60 or 120 Hz screen. Otherwise
// a modelled 60 Hz display would now and then get two frames, or none, and a smooth lesson would judder.
func evened(elapsed time.Duration) time.Duration {
	// The beat is rounded up, as a modelled refresh's time is. Some browsers round their times to 1 ms.
	const beat, noise = time.Second/120 + 1, 1100 * time.Microsecond
	if even := elapsed.Round(beat); even > 0 && (even-elapsed).Abs() <= noise {
		return even
	}
	return elapsed
}
