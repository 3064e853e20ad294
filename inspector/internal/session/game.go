package session

import (
	"context"
	"errors"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/loopcore"
)

// Finder turns the user's text into a game that can be attached. It is an interface so that a program that embeds the inspector
// need not link the browser driver.
type Finder interface {
	// Find parses a folder, an address or a command line. It launches nothing.
	Find(text string) (Target, error)
	LooksLikeGame(path string) bool
}

// Target is a game that can be attached. Its functions run in the background.
type Target struct {
	// Text, passed to Find, gives the same game again from any working directory.
	Text       string
	IsPage     bool
	IsHomework bool
	// PageWidth is the width of a page's own window, in px. It is 0 for any other game.
	PageWidth int
	// WrittenIn is the game's likely language or engine, named as in "loopscope code". It is empty if unknown.
	WrittenIn string
	// Connect launches the game. Cancelling the context stops the launch, but not a game that has started.
	Connect func(context.Context, source.Observer) (source.Source, error)
	// Check plays a separate copy. It is nil for a game that cannot be checked.
	Check func(context.Context, CheckOrder) (summary.Check, error)
	// Project is the game's loopscope.toml. It is nil for a game that cannot be checked.
	Project ProjectFile
	// TryRates plays a separate copy at each update rate. It is nil for a game that is not a page.
	TryRates func(context.Context, MyPlay, trial.PageOptions) (*trial.Trial, error)

	// OpenInEditor starts the user's editor, and does not wait for it. It is nil if no editor was found.
	OpenInEditor func(file string, line, column int) error
}

// AttachedGames returns a placeholder for a game in another process. Its parameters are filled in when the game reports them.
func AttachedGames() lanes.Games { return lanes.Games{Title: "attached game"} }

// Game switches the session between the built-in scenes and attached games. No settings carry over from one game to the next.
type Game struct {
	notices    *Notices
	run        *Run
	settings   *Settings
	presets    *Presets
	finder     Finder
	openLesson func(name string) error

	// home is what Leave goes back to: our scenes, or an embedding program's game.
	home lanes.Setup
	// onMove is called when the user asks to attach or leave a game.
	onMove func()

	target    Target // It is the zero value unless a game is attached.
	launching Job[launched]
	lessons   []LessonEntry
}

// launched is the outcome of a launch.
type launched struct {
	target Target
	source source.Source
	err    error
}

func homeOf(o Options) lanes.Setup {
	if o.Games.New == nil {
		return lanes.Setup{Games: lanes.Scenes(), Window: true}
	}
	return lanes.Setup{Games: o.Games, Window: true, Layers: lanes.Layers{Own: o.Own}}
}

// CanAttach is false in a program that embeds the inspector.
func (g *Game) CanAttach() bool { return g.finder != nil }

// LooksLikeGame reports whether a dropped path is a page, an address or a program.
func (g *Game) LooksLikeGame(path string) bool { return g.CanAttach() && g.finder.LooksLikeGame(path) }

// Text returns the attached game as Attach takes it, or "".
func (g *Game) Text() string { return g.target.Text }

// IsPage reports whether the attached game runs in a browser.
func (g *Game) IsPage() bool { return g.target.IsPage }

// PageWidth returns the width of an attached page's browser window, in px, or 0.
func (g *Game) PageWidth() int { return g.target.PageWidth }

// WrittenIn returns the attached game's likely language or engine, or "".
func (g *Game) WrittenIn() string { return g.target.WrittenIn }

// Starting reports whether a game is being launched.
func (g *Game) Starting() bool { return g.launching.Running() }

// Attach launches a page or a command line in the background. With no text, it
// waits for a game that connects by itself. The present source stays until the
// launch has worked; if that fails, there is a notice.
func (g *Game) Attach(text string) error {
	if !g.CanAttach() {
		return errors.New("this program inspects only its own game; use loopscope to attach another")
	}
	target, err := g.finder.Find(text)
	if err != nil {
		return err
	}
	g.onMove()
	if target.Text != "" {
		g.notices.Tell("Starting " + target.Text)
	}
	// Session.Close must wait for this launch, until poll takes its outcome or Discard closes it.
	background := &g.run.background
	background.Add(1)
	g.launching.Discard = func(l launched) {
		defer background.Done()
		if l.err == nil {
			l.source.Close()
		}
	}
	g.launching.Start(func(ctx context.Context) launched {
		connected, err := target.Connect(ctx, unrecorded{})
		return launched{target: target, source: connected, err: err}
	})
	return nil
}

// AttachHomework opens a folder's homework in a browser, and connects the inspector to it. If the folder has no homework yet, it first writes the starter files there.
func (g *Game) AttachHomework(folder string) error {
	if folder == "" {
		return errors.New("type the name of a folder for the homework")
	}
	if work, _ := homework.Find(folder); !work.HasPage() {
		if err := homework.WriteStarter(folder); err != nil {
			return err
		}
	}
	return g.Attach(folder)
}

// IsHomework reports whether the attached game is the course's assignment.
func (g *Game) IsHomework() bool { return g.target.IsHomework }

func (g *Game) poll() {
	l, ok := g.launching.Take()
	if !ok {
		return
	}
	g.run.background.Done()
	if g.notices.Report(l.err) {
		return
	}
	g.run.closeSource()
	g.run.show(l.source)
	g.startOver(lanes.Setup{Games: AttachedGames(), Window: true})
	g.target = l.target
	text := "Started " + l.target.Text
	if l.target.Text == "" {
		text = "Waiting for a game to connect"
	}
	if g.run.writesFiles {
		text += ". It is not recorded: --record and --csv write only the game that loopscope was started with"
	}
	g.notices.Tell(text)
}

// Leave closes the file, or detaches the game. A game that we started is ended. The built-in scenes then run with the default
// preset. In a program that embeds the inspector, its own game runs instead, with its own settings.
func (g *Game) Leave() {
	g.onMove()
	g.launching.Cancel()
	g.startOver(g.home)
	g.notices.post(Notice{}) // Clear the last notice, which was about the old game or file.
	g.notices.Report(g.run.startLanes(g.settings.Setup(), false))
}

// prepareForFile runs before a file is shown. It drops the settings of an attached game or a lesson. While a file is shown, the
// tuner and the presets can start the built-in scenes, which must not inherit those settings.
func (g *Game) prepareForFile() {
	g.launching.Cancel()
	if g.run.source != nil && (g.run.About().Attached || g.presets.Page() != nil) {
		g.startOver(g.home)
	}
}

// startOver resets the preset, settings and breakpoints for a new game. It sends nothing to the source.
func (g *Game) startOver(setup lanes.Setup) {
	g.target = Target{}
	g.run.forgetGame()
	g.notices.Report(g.presets.startOver(setup.Games))
	g.notices.Report(g.settings.startOver(g.presets.asWritten(setup)))
}

// unrecorded is an observer that discards frames. It is for a game that is not written to --record or --csv.
type unrecorded struct{}

func (unrecorded) StartRun(string)      {}
func (unrecorded) Add(*loopcore.Report) {}
func (unrecorded) CutOff()              {}
