package loopcore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"
	"unsafe"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Rewinding runs the loop again. Every so often the loop, its algorithm and the
// game are saved, and from there on all that comes from outside is journalled:
// each chance to draw, and each change, at the beat when it came. To reach a
// moment, restore the checkpoint before it and feed the journal back. That
// costs the same however long the past is.
//
// The future stays in the journal after a seek, so that the next seek can go
// forwards. It is cut off when the loop next runs or is changed.

// checkpointBeats is about 290 frames of one update each.
const checkpointBeats = 2048

// DefaultPast is the usual memory budget for rewinding, in bytes.
const DefaultPast = 64 << 20

// ErrNoSnapshot says what a game lacks to be rewound or replayed.
var ErrNoSnapshot = errors.New("the game cannot save its state: give it Save(buf []byte) []byte and Restore(state []byte) error, the methods of loopcore.Snapshotter")

// segment is a checkpoint, and the journal up to the next.
type segment struct {
	state     state
	algorithm timestep.Algorithm
	game      []byte
	params    []Param
	watches   []Watch
	chances   []chance
	changes   []change
}

func (s *segment) size() int {
	const algorithm, eachChange = 512, 256
	return int(unsafe.Sizeof(*s)) + algorithm + cap(s.game) + cap(s.watches)*int(unsafe.Sizeof(Watch{})) +
		len(s.params)*int(unsafe.Sizeof(Param{})) + cap(s.chances)*int(unsafe.Sizeof(chance{})) + len(s.changes)*eachChange
}

type past struct {
	budget, size int // size leaves out the open segment
	segments     []*segment
	newest       time.Duration // the latest display time in the journal
	lastBeat     int64         // the furthest that the loop got, while rewound

	rewound              bool
	at, chances, changes int // how far the journal has been fed back
}

// KeepPast lets StepBack and Seek reach as far back as fits in budget bytes.
// The past begins at this call, and the loop then allocates a checkpoint every
// few hundred frames.
func (l *Loop) KeepPast(budget int) error {
	if l.port.saver == nil {
		return ErrNoSnapshot
	}
	if l.past == nil {
		l.past, l.unsaved = new(past), true
	}
	l.past.budget = budget
	return nil
}

func (p *past) open() *segment { return p.segments[len(p.segments)-1] }

func (p *past) noteChance(c chance) {
	p.open().chances = append(p.open().chances, c)
	p.newest = c.display
}

func (p *past) noteChange(c change) { p.open().changes = append(p.open().changes, c) }

func (p *past) add(s *segment) {
	if len(p.segments) > 0 {
		s.chances = make([]chance, 0, len(p.open().chances)+1)
		p.size += p.open().size()
	}
	p.segments = append(p.segments, s)
	for len(p.segments) > 1 && p.size+s.size() > p.budget {
		p.size -= p.segments[0].size()
		p.segments[0] = nil
		p.segments = p.segments[1:]
	}
}

// open readies the loop for something new to happen to it.
func (l *Loop) open() {
	if p := l.past; p != nil && p.rewound {
		for _, s := range p.segments[p.at : len(p.segments)-1] {
			p.size -= s.size()
		}
		p.segments = slices.Delete(p.segments, p.at+1, len(p.segments))
		s := p.open()
		s.chances, s.changes = s.chances[:p.chances], s.changes[:p.changes]
		p.rewound, p.newest = false, l.chance.display
	}
	if l.unsaved {
		l.unsaved = false
		l.clearReport() // the snapshot holds the effect of those events
		l.checkpoint()
	}
}

// checkpoint comes between frames, when the report is still empty.
func (l *Loop) checkpoint() {
	l.savedBeat = l.beat
	if l.past == nil && !l.tracing {
		return
	}
	if l.port.saver != nil {
		l.saved = l.port.saver.Save(l.saved[:0])
	}
	l.restate(l.saved)
	if l.past != nil {
		l.past.add(&segment{
			state: l.state, algorithm: l.algorithm.Clone(), game: slices.Clone(l.saved),
			params: l.port.Params(), watches: slices.Clone(l.probe.watches),
		})
	}
}

// restate begins a report from which a replay can start.
func (l *Loop) restate(game []byte) {
	if !l.tracing {
		return
	}
	if l.restated == nil {
		for _, k := range keys {
			l.restated = append(l.restated, settingEvent(k.Name, k.Text(l.settings)))
		}
	}
	l.report.State = game
	l.report.Events = append(l.report.Events, l.restated...)
	for _, p := range l.port.params {
		l.note(Event{Kind: EventParam, Name: p.Name, Value: *p.Value}, &l.frame)
	}
}

func (l *Loop) rewind(c Command) error {
	p := l.past
	if p == nil {
		if l.port.saver == nil {
			return ErrNoSnapshot
		}
		return errors.New("this loop keeps no past: call KeepPast before it runs")
	}
	l.pause()
	l.reason = ""
	if len(p.segments) == 0 {
		return nil
	}
	if c.Op == Seek {
		if c.Time < p.segments[0].state.last.Display {
			return errTooFarBack
		}
		after := sort.Search(len(p.segments), func(i int) bool { return p.segments[i].state.last.Display > c.Time })
		return l.replay(after-1, func(s *segment) bool {
			return l.phase == PhaseMeasure && (p.chances == len(s.chances) || s.chances[p.chances].display > c.Time)
		})
	}
	tick := l.frame.Tick - 1
	if tick < p.segments[0].state.frame.Tick {
		return errTooFarBack
	}
	after := sort.Search(len(p.segments), func(i int) bool { return p.segments[i].state.frame.Tick >= tick })
	err := l.replay(max(after-1, 0), func(*segment) bool { return l.frame.Tick == tick && l.phase != PhaseSubtract })
	l.alpha = 1
	l.Redraw()
	return err
}

var errTooFarBack = errors.New("the kept past reaches no further back")

// replay restores a checkpoint and feeds its journal back until done.
func (l *Loop) replay(at int, done func(*segment) bool) error {
	p, s := l.past, l.past.segments[at]
	if err := l.port.saver.Restore(s.game); err != nil {
		return fmt.Errorf("the game refused its own snapshot: %w", err)
	}
	if !p.rewound {
		p.lastBeat = l.beat
	}
	p.rewound, p.at, p.chances, p.changes = true, at, 0, 0
	l.state, l.algorithm, l.restated = s.state, s.algorithm.Clone(), nil
	for i, param := range s.params {
		*l.port.params[i].Value = *param.Value
	}
	l.params, l.probe.watches = s.params, append(l.probe.watches[:0], s.watches...)
	l.clearReport()
	l.restate(s.game)
	l.alpha, l.tripped = 1, false
	if l.last.Flags&Blended != 0 {
		l.alpha = l.last.Alpha
		if l.blend() == Extrapolate {
			l.alpha++
		}
	}

	l.replaying = true
	defer func() { l.replaying = false }()
	for !done(s) && l.beat < p.lastBeat {
		switch {
		case p.changes < len(s.changes) && s.changes[p.changes].beat == l.beat:
			l.change(s.changes[p.changes])
			p.changes++
		case l.phase == PhaseMeasure:
			l.offer(s.chances[p.chances])
			p.chances++
		default:
			l.advance(context.Background())
		}
	}
	l.probe.clearZones()
	l.worked, l.paid = l.frame.Work(), 0
	l.watch.set(max(l.chance.read, l.chance.display))
	l.setBreakpoints(l.points)
	l.Redraw()
	return nil
}
