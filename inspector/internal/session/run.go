package session

import (
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
)

// Run holds the current source of frames: built-in lanes, an attached game or a file. It also holds the state that can outlive a
// source: the selected lane, the view, the breakpoints and the output files.
type Run struct {
	notices *Notices
	output  *writers.Files
	past    int
	// elapsed is nil unless the caller supplies the time, with Core.Advance. The next poll then runs the lanes for that long.
	elapsed *time.Duration

	// --record and --csv write only one game. That is the game attached at start-up, or our own lanes if there was none.
	writesFiles, writesLanes bool
	// background counts the launches, checks and shutdowns of games that close must wait for.
	background sync.WaitGroup

	source      source.Source
	isClosed    bool // The source is closed, or is closing in the background.
	number      int
	selected    int
	view        source.View
	breakpoints loopcore.Breakpoints

	arrivals       int  // This is About.Arrivals at the last poll. When it changes, a new game has connected.
	pauseFirstGame bool // Pause the first game as soon as it connects.
}

func newRun(notices *Notices, past int) *Run {
	// This size is a placeholder. The window sets the real one before it draws.
	return &Run{notices: notices, past: past, view: source.View{Width: 640, Height: 360, Speed: 1}}
}

// Source returns the current source of frames.
func (r *Run) Source() source.Source { return r.source }

// Can says which controls work on the current source.
func (r *Run) Can() source.Abilities { return r.source.Can() }

// About describes the current source.
func (r *Run) About() source.About { return r.source.About() }

// Number goes up each time the source is replaced. Callers compare it to know when their cached state is stale.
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

// SetSpeed changes the playback speed, and leaves the rest of the view as it is.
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
	// Close the old run first, so that the two runs' frames cannot mix in the output files.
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

// closeSource closes the current source. An attached game can take seconds to end, so it is closed in the background.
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

// forgetGame resets the selected lane and the breakpoints, before another game is shown.
func (r *Run) forgetGame() {
	r.selected = 0
	r.breakpoints = loopcore.Breakpoints{}
	r.pauseFirstGame = false
}

// show makes next the current source. The previous source must already be closed.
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
		r.setUpNewGame()
	}
	if err := r.output.Err(); !r.notices.Last().IsError {
		r.notices.Report(err)
	}
}

// setUpNewGame sends the user's breakpoints to a game that has just connected, and pauses it if that was asked for.
func (r *Run) setUpNewGame() {
	if r.breakpoints != (loopcore.Breakpoints{}) {
		r.SetBreakpoints(r.breakpoints)
	}
	if r.pauseFirstGame {
		r.pauseFirstGame = false
		r.Send(loopcore.Pause)
		if can := r.Can().Pause; !can.OK() {
			r.notices.Tell("The game was not paused, because " + can.WhyNot() + ".")
		}
	}
}

func (r *Run) close() error {
	r.closeSource()
	r.background.Wait()
	return r.output.Close()
}
