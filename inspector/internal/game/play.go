package game

import (
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

// Play is one way to play a game for a check. The flags, the project file and the window each fill one in.
type Play struct {
	Displays []float64 // These rates are in Hz.
	// Script is nil if a page is to be explored, or the usual inputs are to be tried on a program.
	Script probe.Script
	// Refreshes has the times of the frames of a recorded play. It is nil for any other.
	Refreshes []time.Duration
	// If Until is set, the whole play from From to Until is judged, and Start is ignored.
	From, Until time.Duration
	// Start is when the judged scene begins; 0 chooses the default. Duration is how long the scene is watched.
	Start, Duration time.Duration
	Seed            int64
	Width, Height   int // This is a page's size, in px.
	// Storage is put into a page's localStorage, before its scripts run.
	Storage map[string]string
	// Accepts lists the faulty lines of a page that the user allows to stay.
	Accepts []lines.Accept
	// Timeout is how long the game may fail to respond before it counts as hung.
	Timeout time.Duration
	// WantsPicture costs one more short run.
	WantsPicture bool
	// WantsPatch asks for a tested patch, if a page has faulty lines.
	WantsPatch bool
	// BeforePatch, if set, is called with the result before any patch is tested. Testing starts when it returns.
	BeforePatch func(summary.Check)
	// Patch, if set, is a patch made for another play, to be tested on this play too.
	Patch *lines.Patch
}

// DefaultPlay is what is played unless the user says otherwise.
func DefaultPlay() Play {
	return Play{
		Displays: []float64{30, 60, 75, 144, 240}, Duration: check.DefaultDuration,
		Seed: 1, Width: 1280, Height: 720, Timeout: probe.DefaultTimeout,
	}
}

func (p Play) pageSetup() web.Setup {
	return web.Setup{Width: p.Width, Height: p.Height, Seed: p.Seed, Storage: p.Storage}
}

func (p Play) checkOptions(progress Progress) check.Options {
	return check.Options{
		Displays: p.Displays, Script: p.Script, Refreshes: p.Refreshes,
		Start: p.Start, Duration: p.Duration, From: p.From, Until: p.Until,
		WantsPicture: p.WantsPicture, WantsPatch: p.WantsPatch, Patch: p.Patch, Accepts: p.Accepts, Progress: progress,
	}
}

const (
	// afterStarting gives a game time for its intro, after a key has started it.
	afterStarting = 2 * time.Second
	// atOnce is for a game in which an idle player dies before afterStarting has passed.
	atOnce = 50 * time.Millisecond
)

// programAttempts lists the inputs to try on a program that stands still: first the keys that usually move a player,
// and then those that usually start a game.
var programAttempts = []check.Attempt{
	{Script: "0.5s down ArrowRight; 0.5s down KeyD", Wait: check.AfterInput},
	{Script: "0.5s press Space", Wait: afterStarting},
	{Script: "0.5s press Enter", Wait: afterStarting},
	{Script: "0.5s click window", Wait: afterStarting},
	{Script: "0.5s press Digit1", Wait: afterStarting},
	{Script: "0.5s press Space", Wait: atOnce},
	{Script: "0.5s press Space; 1s press Enter; 1.5s click window; 3s down ArrowRight; 3s down KeyD", Wait: check.AfterInput},
}
