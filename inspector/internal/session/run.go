package session

import (
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
)

// Run is the source on view, and what carries over from one source to the next:
// the selected lane, the view, the breakpoints and the output files.
type Run struct {
	notices *Notices
	output  *writers.Files
	past    int
	// elapsed is nil unless time is handed in. The next poll then plays that much.
	elapsed *time.Duration

	// The output files are of one game: the one attached at the start, or else our own lanes.
	writesFiles, writesLanes bool
	// background counts the launches, checks and endings that close waits for.
	background sync.WaitGroup

	source      source.Source
	isClosed    bool // The source has been closed, or is being.
	number      int
	selected    int
	view        source.View
	breakpoints loopcore.Breakpoints

	arrivals       int  // So many games have been given the breakpoints.
	pauseFirstGame bool // The first game to arrive is paused at once.
}

func newRun(notices *Notices, past int) *Run {
	// The window gives its own size before it draws.
	return &Run{notices: notices, past: past, view: source.View{Width: 640, Height: 360, Speed: 1}}
}

// Source returns what is on view.
func (r *Run) Source() source.Source { return r.source }

// Can says which controls work on it.
func (r *Run) Can() source.Abilities { return r.source.Can() }

// About says what is true of it.
func (r *Run) About() source.About { return r.source.About() }

// Number counts sources, so that views of the last one can be dropped.
func (r *Run) Number() int { return r.number }

// Lanes returns all of the source's lanes.
func (r *Run) Lanes() []*source.Lane { return r.source.Lanes() }

// Lane returns the selected lane.
func (r *Run) Lane() *source.Lane { return r.source.Lanes()[r.selected] }

// Selected returns the index of the lane that stepping follows and the panels show.
func (r *Run) Selected() int { return r.selected }

// Select chooses a lane.
func (r *Run) Select(lane int) { r.selected = min(max(lane, 0), len(r.Lanes())-1) }

// Send gives the source a command that needs no argument.
func (r *Run) Send(op loopcore.Op) { r.source.Send(r.selected, loopcore.Command{Op: op}) }

// Breakpoints returns those in force.
func (r *Run) Breakpoints() loopcore.Breakpoints { return r.breakpoints }

// SetBreakpoints replaces the breakpoints, in this run and in later ones.
func (r *Run) SetBreakpoints(b loopcore.Breakpoints) {
	r.breakpoints = b
	r.source.Send(0, loopcore.Command{Op: loopcore.Break, Breakpoints: b})
}

// View returns how the source is shown.
func (r *Run) View() source.View { return r.view }

// SetView changes how the source is shown.
func (r *Run) SetView(v source.View) {
	r.view = v
	if r.source != nil {
		r.source.SetView(v)
	}
}

// SetSpeed changes the speed of playback alone.
func (r *Run) SetSpeed(speed float64) {
	view := r.view
	view.Speed = speed
	r.SetView(view)
}

// RewindBudget returns the bytes that are kept for rewinding.
func (r *Run) RewindBudget() int { return r.past }

// FileErr returns the first failure to write an output file.
func (r *Run) FileErr() error { return r.output.Err() }

// startLanes replaces the source with a new run of a setup.
func (r *Run) startLanes(setup lanes.Setup, paused bool) error {
	// The old run ends first, so that its frames never follow the new one's
	// into the files.
	r.closeSource()
	observe := unrecorded{}.Add
	if r.writesLanes {
		observe = r.output.Add
	}
	local, err := source.StartLocal(setup, source.LocalOptions{
		View: r.view, Paused: paused, Past: r.past, Breakpoints: r.breakpoints, Observe: observe, Elapsed: r.elapsed,
	})
	if err == nil {
		r.show(local)
	}
	return err
}

// closeSource does not wait for an attached game, which can take seconds to end.
func (r *Run) closeSource() {
	if r.source == nil || r.isClosed {
		return
	}
	r.isClosed = true
	if r.About().Attached {
		r.background.Go(r.source.Close)
	} else {
		r.source.Close()
	}
}

// forgetGame drops what was meant for the last game, before another is shown.
func (r *Run) forgetGame() {
	r.selected = 0
	r.breakpoints = loopcore.Breakpoints{}
	r.pauseFirstGame = false
}

// show takes a source in the place of one that has been closed.
func (r *Run) show(next source.Source) {
	r.source = next
	r.isClosed = false
	r.number++
	r.arrivals = 0
	r.Select(r.selected)
	next.SetView(r.view)
}

func (r *Run) poll() {
	for _, notice := range r.source.Poll() {
		r.notices.post(notice)
	}
	if arrivals := r.About().Arrivals; arrivals != r.arrivals {
		r.arrivals = arrivals
		r.welcome()
	}
	if err := r.output.Err(); !r.notices.Last().IsError {
		r.notices.Report(err)
	}
}

// welcome gives a game that has just connected the user's breakpoints.
func (r *Run) welcome() {
	if r.breakpoints != (loopcore.Breakpoints{}) {
		r.SetBreakpoints(r.breakpoints)
	}
	if r.pauseFirstGame {
		r.pauseFirstGame = false
		r.Send(loopcore.Pause)
		if can := r.Can().Pause; !can.OK() {
			r.notices.Tell("It is not paused, as " + can.WhyNot() + ".")
		}
	}
}

func (r *Run) close() error {
	r.closeSource()
	r.background.Wait()
	return r.output.Close()
}
