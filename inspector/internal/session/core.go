package session

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
)

// Core is the parts of a session that run a lesson. The course's site has only these.
type Core struct {
	Notices  *Notices
	Run      *Run
	Settings *Settings
	Presets  *Presets
	Progress *Progress
	Lesson   *Lesson
}

func newCore(o Options) Core {
	var c Core
	c.Notices = &Notices{listener: o.OnNotice}
	c.Run = newRun(c.Notices, o.Past)
	c.Settings = &Settings{notices: c.Notices, run: c.Run}
	c.Presets = &Presets{notices: c.Notices, run: c.Run, settings: c.Settings, dir: o.PresetDir}
	c.Progress = &Progress{notices: c.Notices, path: o.ProgressPath}
	c.Lesson = &Lesson{notices: c.Notices, run: c.Run, settings: c.Settings, presets: c.Presets, record: c.Progress}
	return c
}

// StartCore starts the built-in scenes, paused, on a modelled display. It touches no file, and time passes only in Advance. past
// is the memory for rewinding, in bytes.
func StartCore(past int) (Core, error) {
	c := newCore(Options{Past: past})
	c.Run.output = new(writers.Files)
	c.Run.elapsed = new(time.Duration)
	if err := c.Settings.store(lanes.Setup{Games: lanes.Scenes()}); err != nil {
		return Core{}, err
	}
	return c, c.Run.startLanes(c.Settings.Setup(), true)
}

// Advance runs the lanes for this much real time. Use it only on a Core from StartCore.
func (c Core) Advance(elapsed time.Duration) {
	*c.Run.elapsed = elapsed
	c.Run.poll()
	c.Lesson.poll()
}
