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

// Finder knows the kinds of game that can be attached. It is handed in, so that
// a program that embeds the inspector links no browser driver.
type Finder interface {
	// Find reads what the user has typed. It starts nothing.
	Find(text string) (Target, error)
	LooksLikeGame(path string) bool
}

// Target is a game that can be attached. Its functions run in the background.
type Target struct {
	// Text finds the same game again, from any working folder.
	Text       string
	IsPage     bool
	IsHomework bool
	// PageWidth is the width of a page's own window, in px. It is 0 for any other game.
	PageWidth int
	// WrittenIn names its likely language or engine, as "loopscope code" does. It is empty if nothing tells.
	WrittenIn string
	// Connect launches the game. The context bounds only the launch.
	Connect func(context.Context, source.Observer) (source.Source, error)
	// Check plays a separate copy. It is nil for a game that cannot be checked.
	Check func(context.Context, CheckOrder) (summary.Check, error)
	// Project is nil for such a game too.
	Project ProjectFile
	// TryRates plays a separate copy at each rate. It is nil for a game that is not a page.
	TryRates func(context.Context, MyPlay, trial.PageOptions) (*trial.Trial, error)

	// OpenInEditor does not wait for the editor. It is nil if there is none.
	OpenInEditor func(file string, line, column int) error
}

// AttachedGames stands for a game in another process, until it tells of its parameters.
func AttachedGames() lanes.Games { return lanes.Games{Title: "attached game"} }

// Game moves between our own scenes and attached games. Each starts with none
// of the settings of the last.
type Game struct {
	notices    *Notices
	run        *Run
	settings   *Settings
	presets    *Presets
	finder     Finder
	openLesson func(name string) error

	// home is what Leave goes back to: our scenes, or an embedding program's game.
	home lanes.Setup
	// onMove hears that the user has asked for another source.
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

// PageWidth is that of the attached game's Target.
func (g *Game) PageWidth() int { return g.target.PageWidth }

// WrittenIn is that of the attached game's Target.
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
	// The launch counts as background work until its outcome is taken or discarded.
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

// AttachHomework writes the homework's starter into a folder, unless that has it already, and attaches it.
func (g *Game) AttachHomework(folder string) error {
	if folder == "" {
		return errors.New("name a folder")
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
		text += ". It is not written to the files of --record or --csv, which are for what loopscope started with"
	}
	g.notices.Tell(text)
}

// Leave ends or lets go the game, or closes the file. Our own scenes then run
// with the default preset, or an embedding program's game with its own settings.
func (g *Game) Leave() {
	g.onMove()
	g.launching.Cancel()
	g.startOver(g.home)
	g.notices.post(Notice{}) // The last one was about what has gone.
	g.notices.Report(g.run.startLanes(g.settings.Setup(), false))
}

// giveWayToFile comes before a file is shown. From a file, the tuner and the
// presets start our own scenes, so an attached game's settings must go, and so must a lesson.
func (g *Game) giveWayToFile() {
	g.launching.Cancel()
	if g.run.source != nil && (g.run.About().Attached || g.presets.Page() != nil) {
		g.startOver(g.home)
	}
}

// startOver forgets all that was chosen for the last game. It tells no source.
func (g *Game) startOver(setup lanes.Setup) {
	g.target = Target{}
	g.run.forgetGame()
	g.notices.Report(g.presets.startOver(setup.Games))
	g.notices.Report(g.settings.startOver(g.presets.asWritten(setup)))
}

// unrecorded is the observer of a game whose frames go to no output file.
type unrecorded struct{}

func (unrecorded) StartRun(string)      {}
func (unrecorded) Add(*loopcore.Report) {}
func (unrecorded) CutOff()              {}
