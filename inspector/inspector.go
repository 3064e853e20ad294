// Package inspector opens the loopscope window on your own game:
//
//	func main() {
//		if err := inspector.Run(newGame, inspector.Options{Title: "My game"}); err != nil {
//			log.Fatal(err)
//		}
//	}
//
// A program that has a giu window of its own uses [New], and places the panels
// where it likes. The package needs cgo, and links giu.
package inspector

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

// Options configures the inspector. The zero value is valid.
type Options struct {
	// Title names the game, in the window and in its recordings. It defaults to
	// the program's name.
	Title string
	// Settings are the game's default settings, such as {"step": "1/120"}. A preset overrides them.
	Settings loopcore.Patch
	// PresetDir holds the game's presets. It defaults to a folder for this
	// program in the user's configuration folder.
	PresetDir string
	// Preset is the name or path of a preset to load at the start.
	Preset string
	// Paused starts the game paused.
	Paused bool
	// Record is the path of a file to record the run to. The file must not exist yet.
	Record string
	// RewindBudget is the memory for stepping back, in bytes. It defaults to 64 MiB.
	RewindBudget int
}

func newSession(newGame func() loopcore.Game, o Options) (*session.Session, error) {
	program := filepath.Base(os.Args[0])
	title := cmp.Or(o.Title, program)
	if o.PresetDir == "" && presets.UserDir() != "" {
		o.PresetDir = filepath.Join(presets.UserDir(), program)
	}
	params := loopcore.NewPort(newGame()).Params()
	return session.New(session.Options{
		Own: o.Settings, Preset: o.Preset, PresetDir: o.PresetDir, Paused: o.Paused,
		Past: cmp.Or(o.RewindBudget, loopcore.DefaultPast), Output: writers.Paths{Record: o.Record, Title: title},
		Games: lanes.Games{
			Title:  title,
			New:    func(loopcore.Settings) (loopcore.Game, error) { return newGame(), nil },
			Params: lanes.FixedParams(params),
		},
	})
}

// Run opens the window, and returns when it is closed or on Ctrl-C. Call it from
// main, once. The game runs on a goroutine of its own. newGame is called for
// each lane and each reset, so games must share no state.
func Run(newGame func() loopcore.Game, o Options) error {
	s, err := newSession(newGame, o)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return window.Show(ctx, s, window.Options{Embedded: true})
}

// Inspector is the inspector inside another program's giu window. Call Update
// once in each frame, and then any of the panels, each from a giu.Custom. A
// panel fills the space that is left, so give it a giu.Child of its own.
type Inspector struct {
	session *session.Session
	panels  window.Panels
}

// New starts the game. Close stops it.
func New(newGame func() loopcore.Game, o Options) (*Inspector, error) {
	s, err := newSession(newGame, o)
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		return nil, err
	}
	return &Inspector{s, window.NewPanels(s)}, nil
}

// Update reads the game's new frames, handles keyboard shortcuts, and draws any open dialog.
func (i *Inspector) Update() { i.panels.Update() }

// Toolbar draws the buttons for pausing and stepping, the meter and the status.
func (i *Inspector) Toolbar() { i.panels.Toolbar() }

// Settings draws the sliders and the presets.
func (i *Inspector) Settings() { i.panels.Settings() }

// Scene draws the game.
func (i *Inspector) Scene() { i.panels.Scene() }

// Graphs draws the frame-time graph, and the tabs beside it.
func (i *Inspector) Graphs() { i.panels.Graphs() }

// Details draws the findings, the figures, the selected frame and the breakpoints.
func (i *Inspector) Details() { i.panels.Details() }

// Close stops the game, and completes any recording.
func (i *Inspector) Close() error { return i.panels.Close() }
