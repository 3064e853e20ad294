package loopcore

import (
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// values returns every setting and parameter as it is now.
func (l *Loop) values() Patch {
	values := l.settings.Patch()
	for _, p := range l.stage.port.params {
		values[ParamPrefix+NormalName(p.Name)] = p.Text()
	}
	return values
}

// set runs a Set command. If no value changes, nothing is recorded, and no frame is marked as Changed.
func (l *Loop) set(patch Patch) error {
	next, err := l.settings.Apply(patch)
	if err != nil {
		return err
	}
	events, err := paramEvents(patch, l.stage.port.params)
	if err != nil {
		return err
	}
	c := change{events: slices.DeleteFunc(events, l.stage.port.paramIsAlready)}
	if next != l.settings {
		c.settings = &next
	}
	if c.settings == nil && len(c.events) == 0 {
		return nil
	}
	l.change(c)
	if l.paused {
		l.Redraw()
	}
	return nil
}

// change records an edit in the journal, so that a rewind can repeat it, and then applies the edit.
func (l *Loop) change(c change) {
	l.prepareToAdvance()
	c.afterPhases = l.phasesRun
	if l.journal != nil {
		l.journal.noteChange(c)
	}
	l.apply(c)
}

func (l *Loop) apply(c change) {
	if c.settings != nil {
		l.configure(*c.settings)
	}
	for _, e := range c.events {
		l.deliver(e)
		if e.Kind == EventParam {
			l.frame.Flags |= Changed
			l.stage.params = l.stage.port.Params()
		}
	}
}

// configure applies new settings. It may be called between any two phases.
func (l *Loop) configure(s Settings) {
	// An algorithm can be configured only between updates. So finish an update that has run, and test
	// again for an update that has not.
	if l.phase == PhaseSubtract {
		l.algorithm.Subtract()
	}
	if l.phase == PhaseSubtract || l.phase == PhaseUpdate {
		l.phase = PhaseTest
	}

	old := l.settings
	l.settings = s
	l.snapshots.settings = nil
	l.frame.Flags |= Changed
	for _, k := range keys {
		if text := k.Text(s); text != k.Text(old) {
			l.note(settingEvent(k.Name, text), &l.frame)
		}
	}

	if s.Loop == old.Loop {
		l.frame.Dropped += l.algorithm.Configure(s.config())
	} else {
		l.swapAlgorithm()
	}
	if s.FPS != old.FPS || s.Loop != old.Loop {
		l.cap = frameCap{anchor: max(l.last.Display, l.frame.Display)}
	}
	if s.FPS != old.FPS || s.Refresh != old.Refresh || s.Sync != old.Sync || s.Queue != old.Queue {
		l.emptyQueue()
	}
	if s.HitchEvery != old.HitchEvery && s.HitchEvery > 0 {
		l.scheduleNextHitch(s.HitchEvery)
	}
	if !l.clock.live(&l.settings) && !l.clock.hosted() {
		l.clock.stopwatch.stop()
	}
}

// swapAlgorithm switches to another timestep algorithm, and carries the accumulator over. Whole steps in
// the accumulator would cause a burst of updates, so they are dropped and counted.
func (l *Loop) swapAlgorithm() {
	account := l.algorithm.State()
	held := account.Held - account.Lead
	kept := min(held, math.Mod(held, l.settings.Step.Seconds()))
	l.kind, _ = timestep.Lookup(l.settings.Loop)
	if l.kind.NoClock {
		kept = min(held, 0)
	}
	l.frame.Dropped += seconds((held - kept) * l.settings.Slow)
	l.algorithm = l.kind.New(l.settings.config(), kept)
	l.origin = l.creditedUntil()
}

// creditedUntil returns the clock time that was last added to the accumulator.
func (s *state) creditedUntil() time.Duration {
	if s.phase <= PhaseAdd {
		return s.last.Time
	}
	return s.frame.Time
}

func settingEvent(key, text string) Event { return Event{Kind: EventSetting, Name: key + "=" + text} }
