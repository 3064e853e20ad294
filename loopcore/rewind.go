package loopcore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// checkpointPhases is the number of phases between checkpoints: about 290 frames of one update each. A
// seek can replay that many in much less than one frame of the inspector's window.
const checkpointPhases = 2048

// DefaultPast is the usual memory budget for rewinding, in bytes.
const DefaultPast = 64 << 20

// ErrNoSnapshot is the error for rewinding or replaying a game that is not a Snapshotter.
var ErrNoSnapshot = errors.New("the game cannot save its state: give it Save(buf []byte) []byte and Restore(state []byte) error, the methods of loopcore.Snapshotter")

var errTooFarBack = errors.New("the rewind history goes no further back")

// snapshots is scratch space for checkpoints, so that a traced loop allocates nothing.
type snapshots struct {
	game     []byte
	settings []Event // One event for each setting's value. It is reset to nil when a setting changes.
}

// KeepPast turns on rewinding. StepBack and Seek can then go back as far as fits in budget bytes, but not
// to before this call. The loop allocates a checkpoint every few hundred frames.
func (l *Loop) KeepPast(budget int) error {
	if l.stage.port.saver == nil {
		return ErrNoSnapshot
	}
	if l.journal == nil {
		l.journal = new(journal)
		l.needsCheckpoint = true
	}
	l.journal.budget = budget
	return nil
}

// prepareToAdvance must be called before the loop runs or is changed. After a rewind, it discards the later
// frames. It also takes the first checkpoint, if none has been taken.
func (l *Loop) prepareToAdvance() {
	if l.journal != nil && l.journal.rewound {
		l.journal.discardFuture(l.chance.display)
	}
	if l.needsCheckpoint {
		l.needsCheckpoint = false
		l.clearReport() // The snapshot already includes the effect of the events so far.
		l.checkpoint()
	}
}

// checkpoint saves the game and the loop, for rewinding and for replay. Call it between frames, while the
// report is still empty.
func (l *Loop) checkpoint() {
	l.lastCheckpoint = l.phasesRun
	if l.journal == nil && !l.tracing {
		return
	}
	if saver := l.stage.port.saver; saver != nil {
		l.snapshots.game = saver.Save(l.snapshots.game[:0])
	}
	l.startReportFrom(l.snapshots.game)
	if l.journal != nil {
		l.journal.add(&segment{
			state:     l.state,
			algorithm: l.algorithm.Clone(),
			game:      slices.Clone(l.snapshots.game),
			params:    l.stage.port.Params(),
			watches:   slices.Clone(l.probe.watches),
		})
	}
}

// startReportFrom puts the snapshot, the settings and the parameters into the next report, so that a
// replay can start at that frame.
func (l *Loop) startReportFrom(snapshot []byte) {
	if !l.tracing {
		return
	}
	if l.snapshots.settings == nil {
		for _, k := range keys {
			l.snapshots.settings = append(l.snapshots.settings, settingEvent(k.Name, k.Text(l.settings)))
		}
	}
	l.report.State = snapshot
	l.report.Events = append(l.report.Events, l.snapshots.settings...)
	for _, p := range l.stage.port.params {
		l.note(Event{Kind: EventParam, Name: p.Name, Value: *p.Value}, &l.frame)
	}
}

func (l *Loop) rewind(c Command) error {
	if l.stage.port.saver == nil {
		return ErrNoSnapshot
	}
	if l.journal == nil {
		return errors.New("this loop has no rewind history: call KeepPast before it runs")
	}
	l.pause()
	l.reason = ""
	switch {
	case len(l.journal.segments) == 0:
		return nil
	case c.Op == Seek:
		return l.seek(c.Time)
	default:
		return l.stepBack()
	}
}

func (l *Loop) seek(t time.Duration) error {
	index, found := l.journal.segmentAtTime(t)
	if !found {
		return errTooFarBack
	}
	if err := l.restore(index); err != nil {
		return err
	}
	l.replayUntil(func() bool { return l.phase == PhaseMeasure && !l.journal.hasChanceBy(t) })
	l.Redraw()
	return nil
}

func (l *Loop) stepBack() error {
	tick := l.frame.Tick - 1
	index, found := l.journal.segmentAtTick(tick)
	if !found {
		return errTooFarBack
	}
	if err := l.restore(index); err != nil {
		return err
	}
	l.replayUntil(func() bool { return l.frame.Tick == tick && l.phase != PhaseSubtract })
	l.showNewestState()
	return nil
}

// restore puts the loop and the game back to the checkpoint of a segment.
func (l *Loop) restore(index int) error {
	s := l.journal.segments[index]
	if err := l.stage.port.saver.Restore(s.game); err != nil {
		return fmt.Errorf("the game refused its own snapshot: %w", err)
	}
	l.journal.rewindTo(index, l.phasesRun)
	l.state = s.state
	l.algorithm = s.algorithm.Clone()
	l.snapshots.settings = nil
	for i, param := range s.params {
		*l.stage.port.params[i].Value = *param.Value
	}
	l.stage.params = s.params
	l.stage.alpha = 1
	if l.last.Flags&Blended != 0 {
		l.stage.alpha = l.blend().renderAlpha(l.last.Alpha)
	}
	l.probe.watches = append(l.probe.watches[:0], s.watches...)
	l.hitBreakpoint = false
	l.clearReport()
	l.startReportFrom(s.game)
	return nil
}

// replayUntil runs the phases again from the journal. Nothing is drawn, timed
// or reported on the way, and no breakpoint is checked.
func (l *Loop) replayUntil(done func() bool) {
	canvas := l.stage.canvas
	l.stage.canvas = nil
	defer func() { l.stage.canvas = canvas }()
	l.clock.measuring = false
	for !done() && l.phasesRun < l.journal.futureEnd {
		l.replayNext()
	}
	l.probe.clearZones()
	l.clock.rewindTo(&l.state)
	l.setBreakpoints(l.points)
}

func (l *Loop) replayNext() {
	if c, due := l.journal.readChange(l.phasesRun); due {
		l.apply(c)
		return
	}
	if l.phase == PhaseMeasure {
		l.measure(l.journal.readChance())
		return
	}
	l.payCost(context.Background())
	l.advance()
	if l.phase == PhaseMeasure {
		l.clearReport()
	}
}
