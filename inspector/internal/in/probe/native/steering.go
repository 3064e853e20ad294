package native

import (
	"fmt"
	"math"
	"strconv"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

// steering applies the inspector's commands by writing to the probe's control block. It also keeps the status that the
// inspector shows.
type steering struct {
	control *control
	// isGo is set for a Go program, whose clocks and sleeps the probe cannot see.
	isGo bool

	fps, slow, refresh float64
	// changes counts how often fps, slow or refresh has changed.
	changes int
	// writtenAtChange is the value of ringWritten when a setting last changed.
	writtenAtChange int64

	paused           bool
	hasStopped       bool // The game has reached the pause, and is waiting after its last frame.
	steps            int  // This counts the frame steps that were requested but have not begun.
	lastIndex        int64
	breakpoint       string
	hasStatusChanged bool

	breakpoints loopcore.Breakpoints
	lastWatched float64
}

func newSteering(m *memory, isGo bool) *steering {
	s := &steering{control: m.control, isGo: isGo, slow: 1, lastWatched: math.NaN()}
	s.shareSettings()
	m.breakSlower.Store(0)
	return s
}

func (s *steering) shareSettings() {
	s.control.capPeriod.Store(int64(periodOf(s.fps)))
	s.control.refreshPeriod.Store(int64(refreshPeriod(s.refresh)))
	s.control.slowMillionths.Store(int64(math.Round(s.slow * million)))
}

func (s *steering) isUntouched() bool {
	return s.fps == 0 && s.slow == 1 && s.refresh == 0 && !s.paused
}

// settings returns the settings that this game supports, by name.
func (s *steering) settings() map[string]*float64 {
	if s.isGo {
		return map[string]*float64{"fps": &s.fps}
	}
	return map[string]*float64{"fps": &s.fps, "slow": &s.slow, "refresh": &s.refresh}
}

func (s *steering) obey(c loopcore.Command) {
	s.hasStatusChanged = true
	switch c.Op {
	case loopcore.Pause:
		s.pause()
		s.steps = 0
	case loopcore.Resume:
		s.paused = false
		s.hasStopped = false
		s.steps = 0
		s.breakpoint = ""
		s.control.lastAllowed.Store(math.MaxInt64)
	case loopcore.StepFrame:
		s.pause()
		s.steps++
		s.breakpoint = ""
		s.beginStep()
	case loopcore.Break:
		s.breakpoints = c.Breakpoints
		s.lastWatched = math.NaN()
		s.control.breakSlower.Store(int64(s.breakpoints.Slower))
	case loopcore.Set:
		s.set(c.Patch)
	}
}

// set applies new values of the settings. The inspector has already validated them.
func (s *steering) set(patch loopcore.Patch) {
	changesBefore := s.changes
	for key, setting := range s.settings() {
		if value, err := strconv.ParseFloat(patch[key], 64); err == nil && value != *setting {
			*setting = value
			s.changes++
		}
	}
	s.shareSettings()
	if s.changes > changesBefore {
		s.writtenAtChange = s.control.ringWritten.Load()
	}
}

// isReadingOldFrames reports whether the frame just read was drawn before the last change of settings. On a busy
// machine, many such frames may be waiting in the ring buffer.
func (s *steering) isReadingOldFrames() bool {
	return s.changes > 0 && s.control.ringRead.Load() <= s.writtenAtChange
}

func (s *steering) pause() {
	if !s.paused {
		s.paused = true
		s.control.lastAllowed.Store(0)
	}
}

func (s *steering) beginStep() {
	if s.hasStopped && s.steps > 0 {
		s.hasStopped = false
		s.steps--
		s.control.lastAllowed.Store(s.lastIndex + 1)
	}
}

func (s *steering) afterFrame(f *frame, watches []loopcore.Watch) {
	s.lastIndex = f.Index
	if f.has(frameBreakpoint) {
		s.stopFor("frame %d took %.1f ms", f.Index, milliseconds(f.Swapped-(f.Pictured-f.Drawn)))
	}
	for _, w := range watches {
		if w.Name != s.breakpoints.Watch {
			continue
		}
		level := s.breakpoints.Level
		if s.lastWatched < level && w.Value >= level || s.lastWatched > level && w.Value <= level {
			s.stopFor("%s crossed %g, at %.6g", w.Name, level, w.Value)
		}
		s.lastWatched = w.Value
	}
	if f.has(frameStopped) && s.paused {
		s.hasStopped = true
		s.hasStatusChanged = true
		s.beginStep()
	}
}

func (s *steering) stopFor(format string, args ...any) {
	s.pause()
	s.steps = 0
	s.breakpoint = "Breakpoint: " + fmt.Sprintf(format, args...)
	s.hasStatusChanged = true
}

// takeStatusChange reports whether the status has changed since the last call.
func (s *steering) takeStatusChange() bool {
	hasStatusChanged := s.hasStatusChanged
	s.hasStatusChanged = false
	return hasStatusChanged
}

func (s *steering) abilities() remote.Abilities {
	can := remote.Abilities{Commands: []loopcore.Op{loopcore.Pause, loopcore.StepFrame, loopcore.Set, loopcore.Break}}
	for _, key := range loopcore.Keys() {
		if s.settings()[key.Name] != nil {
			can.Keys = append(can.Keys, key.Name)
		}
	}
	return can
}

func (s *steering) status() loopcore.Status {
	settings := loopcore.Defaults()
	settings.FPS = s.fps
	if !s.isGo {
		settings.Slow = s.slow
		settings.Refresh = s.refresh
	}
	return loopcore.Status{
		Settings: settings, OwnLoop: true, Frame: loopcore.Frame{Index: s.lastIndex},
		Paused: s.paused, AtBreakpoint: s.breakpoint != "", Reason: s.breakpoint,
	}
}
