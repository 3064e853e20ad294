package source

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// mostFileFrames is 32 hours at 144 fps. A history of that length takes about 3 GB.
const mostFileFrames = 1 << 24

// Load reads all of a file's frames, and closes the file. A recording's scene is drawn if the recording is of a
// built-in scene, or of the given games.
func Load(f *framefile.File, games lanes.Games) (Source, error) {
	defer f.Close()
	if f.Frames() > mostFileFrames {
		return nil, fmt.Errorf("%s: has %d frames, and at most %d can be drawn; \"loopscope report\" takes any number", f.Path, f.Frames(), mostFileFrames)
	}
	s := &stored{file: f}
	s.lane.History.Keep(mostFileFrames)
	s.lane.startFileMeter()
	if err := f.Each(s.lane.add); err != nil {
		return nil, err
	}
	first, end := s.lane.History.Bounds()
	if end == first {
		return nil, fmt.Errorf("%s: has no frames", f.Path)
	}
	// These two calls are slow the first time. Make them now, so that they do not freeze the window later.
	s.lane.sumUpFile()
	s.lane.History.Summary(first, end)
	s.lane.Status.Paused = true
	if f.Recording == nil {
		return newCapture(s), nil
	}
	return newRecording(s, games), nil
}

// stored is what a capture and a recording share.
type stored struct {
	file *framefile.File
	lane Lane
}

var alreadyHappened = lacking("a saved run cannot be changed")

func (s *stored) Lanes() []*Lane { return []*Lane{&s.lane} }

func (s *stored) Can() Abilities {
	return Abilities{
		Settings: alreadyHappened, StepLine: alreadyHappened, Lanes: alreadyHappened, Breakpoints: alreadyHappened,
		Record: lacking("this is a file already"),
	}
}

func (s *stored) Takes(string) Ability { return alreadyHappened }

func (s *stored) Configure(Change) bool { return false }

func (s *stored) describe(kind string) string {
	return fmt.Sprintf("%s: %.40s", kind, filepath.Base(s.file.Path))
}

// capture is another tool's file. It can be viewed, but not played or changed.
type capture struct{ *stored }

func newCapture(s *stored) capture {
	lane := &s.lane
	_, end := lane.History.Bounds()
	lane.cursor = new(end - 1)
	lane.Title = s.file.Stream.String()
	lane.Status.Settings = loopcore.Defaults()
	lane.Status.OwnLoop = true
	return capture{s}
}

func (c capture) About() About {
	return About{
		Clock: c.describe("Capture"), Title: c.lane.Title, Complete: true, TimesOnly: true,
		Streams: c.file.Capture.Streams, Stream: c.file.Stream,
	}
}

func (c capture) Can() Abilities {
	can := c.stored.Can()
	for _, ability := range []*Ability{&can.Pause, &can.StepUpdate, &can.StepFrame, &can.Rewind, &can.Scrub, &can.Restart, &can.Playback} {
		*ability = lacking("a capture holds only frame times")
	}
	return can
}

func (capture) Poll() []Notice             { return nil }
func (capture) Send(int, loopcore.Command) {}
func (capture) Visit(int, int64)           {}
func (capture) SetView(View)               {}
func (capture) Restart() bool              { return true }
func (capture) Close()                     {}

// recorded is a recording. It can be played, scrubbed and stepped. If we have the recording's game, the game is run
// again on another goroutine, to draw the scene.
type recorded struct {
	*stored
	view     View
	playhead playhead // This playhead runs no game. It only tracks the settings.
	newGame  gameMaker
	replayer *replayer // It is nil if we do not have the game.

	owed     time.Duration // This is the playback time that has passed, but is not shown yet.
	lastPoll time.Time
}

func newRecording(s *stored, games lanes.Games) *recorded {
	r := &recorded{stored: s, playhead: playhead{history: &s.lane.History}}
	lane := &s.lane
	lane.cursor = &r.playhead.at
	lane.Title = cmp.Or(s.file.Recording.Title, filepath.Base(s.file.Path))
	if s.file.OfScene() {
		r.newGame = lanes.Scenes().New
	} else if s.file.Recording.Title == games.Title {
		r.newGame = games.New
	}
	r.Restart()
	return r
}

func (r *recorded) About() About {
	return About{Clock: r.describe("Recording"), Title: r.file.Recording.Title, Builtin: r.file.OfScene(), Complete: true}
}

// showFrame shows a frame as it was drawn.
func (r *recorded) showFrame(at int64) { r.show(at, r.lane.History.Frame(at).Updates, true) }

// show shows the frame at position at, after the given number of its updates.
func (r *recorded) show(at int64, updates int32, blended bool) {
	r.playhead.moveTo(at, updates)
	f := *r.lane.History.Frame(at)
	f.Tick -= int64(f.Updates - updates)
	settings, settingsKnown := r.playhead.player.Settings()

	status := &r.lane.Status
	status.Frame = f
	status.Settings = settings
	status.OwnLoop = !settingsKnown
	status.Account.Held, status.Account.Step = f.Held.Seconds(), f.Step
	status.Alpha = 1
	if blended && f.Flags&loopcore.Blended != 0 {
		status.Alpha = f.Alpha
		if settings.Blend == loopcore.Extrapolate {
			status.Alpha++
		}
	}
	r.draw()
}

func (r *recorded) draw() {
	if r.replayer == nil {
		return
	}
	status := &r.lane.Status
	m := moment{at: r.playhead.at, updates: r.playhead.updates, alpha: status.Alpha, blend: loopcore.BlendNone, view: r.view}
	if status.Frame.Flags&loopcore.Blended != 0 {
		m.blend = status.Settings.Blend
	}
	r.replayer.ask(m)
}

func (r *recorded) Poll() []Notice {
	elapsed := min(time.Since(r.lastPoll), longestPlaybackStep)
	r.lastPoll = time.Now()
	if r.replayer != nil {
		r.replayer.copyToLane(&r.lane)
	}
	if r.lane.Status.Paused {
		return nil
	}
	h := &r.lane.History
	_, end := h.Bounds()
	r.owed += time.Duration(float64(elapsed) * r.view.Speed)
	for next := r.playhead.at + 1; next < end && r.owed >= h.Frame(next).Interval; next++ {
		r.owed -= h.Frame(next).Interval
		r.showFrame(next)
	}
	r.lane.Status.Paused = r.playhead.at+1 == end
	return nil
}

func (r *recorded) Send(_ int, c loopcore.Command) {
	if c.Op == loopcore.Input || c.Op == loopcore.Break {
		return
	}
	r.lane.Status.Paused = c.Op != loopcore.Resume
	r.owed = 0
	h := &r.lane.History
	first, end := h.Bounds()
	at, updates := r.playhead.at, r.playhead.updates
	switch c.Op {
	case loopcore.Resume:
		if at+1 == end {
			r.showFrame(first)
		}
	case loopcore.StepFrame:
		if updates == h.Frame(at).Updates {
			at = min(at+1, end-1)
		}
		r.showFrame(at)
	case loopcore.StepUpdate:
		for updates == h.Frame(at).Updates && at+1 < end {
			at++
			updates = 0
		}
		r.show(at, min(updates+1, h.Frame(at).Updates), false)
	case loopcore.StepBack:
		for updates == 0 && at > first {
			at--
			updates = h.Frame(at).Updates
		}
		r.show(at, max(updates-1, 0), false)
	}
}

func (r *recorded) Visit(_ int, position int64) {
	r.lane.Status.Paused = true
	r.showFrame(position)
}

// Restart also creates a new instance of the game, in case the old instance hangs.
func (r *recorded) Restart() bool {
	r.Close()
	if r.newGame != nil {
		r.replayer = startReplayer(&r.lane.History, r.newGame)
	}
	first, _ := r.lane.History.Bounds()
	r.Visit(0, first)
	return true
}

func (r *recorded) SetView(v View) {
	if v != r.view {
		r.view = v
		r.draw()
	}
}

func (r *recorded) Close() {
	if r.replayer != nil {
		r.replayer.stop()
	}
}

// Settle waits until a source from Load has drawn the last frame that it was asked for. Use it to export a picture of a
// file. The window must not call it, because the window never blocks.
func Settle(ctx context.Context, s Source) {
	if r, ok := s.(*recorded); ok && r.replayer != nil {
		r.replayer.wait(ctx)
	}
	s.Poll()
}
