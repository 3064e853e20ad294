package source

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/files"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// Stored is a recording or a capture. A recording can be played, scrubbed and
// stepped; if we have its game, that is run again to draw the scene.
type Stored struct {
	File *files.File

	lane   Lane
	view   View
	games  func(loopcore.Settings) (loopcore.Game, error)
	player recording.Player
	trail  lanes.Trail

	at      int64 // the frame on view
	updates int32 // how many of its updates have run
	owed    time.Duration
	played  time.Time
}

// Load takes in a file's frames, and closes it. Games may be nil.
func Load(f *files.File, games func(loopcore.Settings) (loopcore.Game, error)) (*Stored, error) {
	defer f.Close()
	s := &Stored{File: f, games: games}
	lane := &s.lane
	if err := f.Each(lane.add); err != nil {
		return nil, err
	}
	first, end := lane.History.Bounds()
	if end == 0 {
		return nil, fmt.Errorf("%s: has no frames", f.Path)
	}
	lane.Status.Paused, lane.cursor = true, &s.at
	if f.Recording == nil {
		lane.Title, lane.Status.Settings, lane.Status.OwnLoop, s.at = f.Stream.String(), loopcore.Defaults(), true, end-1
		lane.About = "A capture (" + f.Capture.Format + ") holds frame times, but no update counts, so a clean one can still hide judder. " +
			"Use it as the clock to see what a loop would do with these frames."
		return s, nil
	}
	lane.Title = cmp.Or(f.Recording.Title, filepath.Base(f.Path))
	lane.About = "This game is not built into this loopscope, so there is no scene. Its frames, zones and watches are all here."
	s.goTo(first, -1, false)
	return s, nil
}

// goTo shows a frame after so many of its updates, or after all with -1.
func (s *Stored) goTo(at int64, updates int32, newState bool) {
	lane, h := &s.lane, &s.lane.History
	defer s.survive()
	first, _ := h.Bounds()
	from := s.at + 1
	if s.player.Game == nil && s.games != nil || at != from || s.updates != h.Frame(s.at).Updates {
		s.player, s.trail, lane.Status.Reason = recording.Player{New: s.games}, lanes.Trail{}, ""
		for from = at; from > max(first, at-2048) && len(h.Report(from).State) == 0 && h.Frame(from).Flags&loopcore.Restarted == 0; {
			from--
		}
	}
	f := *h.Frame(at)
	if updates < 0 {
		updates = f.Updates
	}
	for ; from <= at; from++ {
		r := h.Report(from)
		if from == at && updates < f.Updates {
			r.Events = upTo(r.Events, updates)
		}
		if err := s.player.Play(&r); err != nil && lane.Status.Reason == "" {
			lane.Status.Reason = err.Error()
			if _, differs := errors.AsType[*recording.Mismatch](err); !differs {
				s.games, s.player.New = nil, nil
			}
		}
	}
	s.at, s.updates = at, updates
	f.Tick -= int64(f.Updates - updates)
	status := &lane.Status
	settings, known := s.player.Settings()
	status.Frame, status.Settings, status.OwnLoop, status.Alpha = f, settings, !known, 1
	status.Account.Held, status.Account.Step = f.Held.Seconds(), f.Step
	if f.Flags&loopcore.Blended != 0 && !newState {
		if status.Alpha = f.Alpha; settings.Blend == loopcore.Extrapolate {
			status.Alpha++
		}
	}
	s.draw(true)
}

// survive, when deferred, shows a panic in the game, and goes on without the game.
func (s *Stored) survive() {
	if cause := recover(); cause != nil {
		s.lane.Panic, s.lane.Status.Paused, s.lane.Canvas = describePanic(cause), true, nil
		s.games, s.player.New, s.player.Game = nil, nil, nil
	}
}

// upTo cuts events before the update after the n'th.
func upTo(events []loopcore.Event, n int32) []loopcore.Event {
	end := slices.IndexFunc(events, func(e loopcore.Event) bool {
		if e.Kind == loopcore.EventUpdate {
			n--
		}
		return n < 0
	})
	if end < 0 {
		return events
	}
	return events[:end]
}

func (s *Stored) draw(newFrame bool) {
	defer s.survive()
	lane := &s.lane
	if s.player.Game == nil {
		lane.Canvas = nil
		return
	}
	c := cmp.Or(lane.Canvas, new(loopcore.Canvas))
	c.Clear()
	c.Width, c.Height, c.Blend = s.view.Width, s.view.Height, loopcore.BlendNone
	if lane.Status.Frame.Flags&loopcore.Blended != 0 {
		c.Blend = lane.Status.Settings.Blend
	}
	s.player.Game.Render(c, lane.Status.Alpha)
	if newFrame {
		s.trail.Note(c)
	}
	s.trail.Haunt(c)
	lane.Canvas = c
	lane.Pictures++
}

// Lanes implements Source.
func (s *Stored) Lanes() []*Lane { return []*Lane{&s.lane} }

// Poll plays on, for at most a window frame's worth of real time.
func (s *Stored) Poll() {
	now, h := time.Now(), &s.lane.History
	elapsed := min(now.Sub(s.played), playbackReach)
	if s.played = now; s.lane.Status.Paused {
		return
	}
	_, end := h.Bounds()
	s.owed += time.Duration(float64(elapsed) * s.view.Speed)
	for s.at+1 < end && s.owed >= h.Frame(s.at+1).Interval {
		s.owed -= h.Frame(s.at + 1).Interval
		if s.goTo(s.at+1, -1, false); time.Since(now) > 10*time.Millisecond {
			s.owed = 0
		}
	}
	s.lane.Status.Paused = s.lane.Status.Paused || s.at+1 == end
}

// Can implements Source.
func (s *Stored) Can() Abilities {
	const past = "this is a file of what has happened"
	can := Abilities{Settings: past, Lines: past, Lanes: past, Breakpoints: past}
	if s.File.Recording == nil {
		const bare = "a capture holds only frame times"
		can.Stepping, can.Rewind, can.Restart, can.Playback = bare, bare, bare, bare
	}
	return can
}

// Describe implements Source.
func (s *Stored) Describe() string {
	if s.File.Recording == nil {
		return fmt.Sprintf("Capture: %.40s", filepath.Base(s.File.Path))
	}
	return fmt.Sprintf("Recording: %.40s", filepath.Base(s.File.Path))
}

// Send implements Source.
func (s *Stored) Send(_ int, c loopcore.Command) {
	h, status := &s.lane.History, &s.lane.Status
	first, end := h.Bounds()
	at, updates := s.at, s.updates
	if s.File.Recording == nil || c.Op == loopcore.Input || c.Op == loopcore.Break {
		return
	}
	status.Paused, s.owed = c.Op != loopcore.Resume, 0
	switch c.Op {
	case loopcore.Resume:
		if at+1 == end {
			s.goTo(first, -1, false)
		}
	case loopcore.StepFrame:
		if updates == h.Frame(at).Updates {
			at = min(at+1, end-1)
		}
		s.goTo(at, -1, false)
	case loopcore.StepUpdate:
		for ; updates == h.Frame(at).Updates && at+1 < end; updates = 0 {
			at++
		}
		s.goTo(at, min(updates+1, h.Frame(at).Updates), true)
	case loopcore.StepBack:
		for ; updates == 0 && at > first; updates = h.Frame(at).Updates {
			at--
		}
		s.goTo(at, max(updates-1, 0), true)
	default:
	}
}

// Visit implements Source.
func (s *Stored) Visit(_ int, position int64) {
	if s.File.Recording != nil {
		s.lane.Status.Paused = true
		s.goTo(position, -1, false)
	}
}

// Configure implements Source.
func (s *Stored) Configure([]lanes.Spec, loopcore.Patch) {}

// SetView implements Source.
func (s *Stored) SetView(v View) {
	if v != s.view {
		s.view, s.trail = v, lanes.Trail{}
		s.draw(false)
	}
}

// Close implements Source.
func (s *Stored) Close() {}
