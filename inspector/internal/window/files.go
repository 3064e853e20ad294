package window

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window/folders"
	"github.com/loopscope/loopscope/inspector/internal/window/prefs"
)

// fileDialogs has the dialogs that open, attach, compare and export. It also keeps the lists of recent files and games.
type fileDialogs struct {
	dialogs *dialogs
	prefs   *prefs.Prefs
	run     *session.Run
	files   *session.Files
	game    *session.Game
	exports *session.Exports

	browser browser // The dialogs share one browser, so each opens in the folder that was used last.
}

func endsIn(endings ...string) func(name string) bool {
	return func(name string) bool { return slices.Contains(endings, strings.ToLower(filepath.Ext(name))) }
}

var runEndings = []string{".lsr", ".csv", ".json", ".txt", ".gz"}

func never(string) bool { return false }

func holdsPage(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "index.html"))
	return err == nil
}

func (f *fileDialogs) ask(title, verb string, d *pathDialog, act func(replace bool) error) {
	if f.browser.folder == "" {
		f.browser.folder, _ = os.Getwd()
	}
	f.browser.wanted = d.wanted
	f.browser.goTo(f.browser.folder)
	d.browser = &f.browser
	d.confirmation = confirmation{verb: verb, act: act}
	if !d.keepsName && f.run.About().Attached && f.run.About().State == source.Live {
		const leaves = "This leaves the attached game, and drops its frames. To keep them, save a recording first."
		d.warning = strings.TrimSpace(leaves + " " + d.keepsGame + d.warning)
	}
	f.dialogs.show(&dialog{title: title, width: dialogWidth, height: dialogHeight, draw: d.draw})
}

func (f *fileDialogs) askToOpen() {
	d := &pathDialog{
		prompt: "A recording, a preset, or a capture from PresentMon, CapFrameX, MangoHud, Chrome and the like. You can also drop it on the window.",
		boxes:  []pathBox{{label: "Path", placeholder: "Pick a file below, or type its path"}},
		recent: f.prefs.RecentFiles, takesFolder: never, wanted: endsIn(append(runEndings, ".toml")...),
		takesText: true, keepsGame: "A preset that has only settings is applied to the game, which stays.",
	}
	f.ask("Open a file", "Open", d, func(bool) error {
		if d.path(0) == "" {
			return errors.New("pick a file, or type its path")
		}
		return f.files.Open(d.path(0))
	})
}

func (f *fileDialogs) askToAttach() {
	d := &pathDialog{
		prompt: "A web game's folder or address, or the command that starts a desktop game. The game needs no change. " +
			"With an empty box, loopscope waits for a game that connects by itself.",
		boxes:   []pathBox{{label: "Game", placeholder: "Pick a folder below, or type an address or a command, such as: love mygame"}},
		warning: "A command gets a probe preloaded. Anti-cheat systems forbid that, so do not attach an online game.",
		recent:  f.prefs.RecentGames, takesFolder: holdsPage, takesText: true,
		wanted: endsIn(".html", ".htm", "", ".sh", ".exe", ".x86_64", ".appimage"),
	}
	if runtime.GOOS != "linux" {
		d.prompt = "A web game's folder or address. The game needs no change. With an empty box, loopscope waits for a game that connects by itself."
		d.boxes[0].placeholder = "Pick a folder below, or type an address or a command"
		d.warning = `On this system, a command works only for a game with a client: see "loopscope client". For any other, open a PresentMon capture.`
	}
	f.ask("Attach a game", "Attach", d, func(bool) error { return f.game.Attach(d.path(0)) })
}

func (f *fileDialogs) askToCompare() {
	d := &pathDialog{
		prompt: "Two recordings or captures, from before a change and after it. You can also type two folders of runs, or drop two files on the window.",
		boxes:  []pathBox{{label: "Before", placeholder: "Pick a file below"}, {label: "After", placeholder: "Then pick the other"}},
		recent: f.prefs.RecentFiles, takesFolder: folders.IsFolder, wanted: endsIn(runEndings...),
	}
	if shown := f.files.Shown(); shown != nil && f.files.Comparison() == nil {
		d.boxes[0].text, _ = filepath.Abs(shown.Path)
		d.active = 1
	}
	f.ask("Compare two files", "Compare", d, func(bool) error { return f.files.Compare(d.path(0), d.path(1)) })
}

var fileNames = map[session.Format]string{session.Text: "lessons", session.GIF: "displays", session.Patch: "fix"}

func (f *fileDialogs) askToWrite(title, prompt string, format session.Format, write func(path string, replace bool) error) {
	name := cmp.Or(fileNames[format], "run")
	d := &pathDialog{
		prompt: prompt, boxes: []pathBox{{label: "Name", text: name + time.Now().Format("-20060102-150405") + string(format)}},
		takesFolder: never, keepsName: true, wanted: endsIn(string(format)),
	}
	f.ask(title, "Save", d, func(replace bool) error { return write(d.path(0), replace) })
}

func (f *fileDialogs) askToExport(title, about string, format session.Format) {
	if format != session.Recording && f.exports.IsOfSelection() {
		about += ". It covers only the selected frames"
	}
	f.askToWrite(title, about+".", format, func(path string, replace bool) error { return f.exports.Write(format, path, replace) })
}

func (f *fileDialogs) askToWriteCheck(title, prompt string, result summary.Check, format session.Format) {
	f.askToWrite(title, prompt, format, func(path string, replace bool) error { return f.exports.WriteCheck(result, format, path, replace) })
}

func (f *fileDialogs) askToExportCheck(result summary.Check) {
	f.askToWriteCheck("Save a report", "One HTML file that opens anywhere, with no network.", result, session.Report)
}

func (f *fileDialogs) askToSaveGIF(result summary.Check) {
	f.askToWriteCheck("Save a GIF", "Both displays, playing together. It is small enough for a bug report.", result, session.GIF)
}

func (f *fileDialogs) askToSavePatch(result summary.Check) {
	prompt := fmt.Sprintf(`To apply it, run "patch -p1 < FILE" in the folder where the path %s starts.`, result.Lines[0].File)
	f.askToWriteCheck("Save the patch", prompt, result, session.Patch)
}

func (f *fileDialogs) askToSaveSummary(summary string) {
	f.askToWrite("Save a summary", "Your progress through the lessons, as a text file to hand in. Put your name in the file's name.", session.Text,
		func(path string, replace bool) error { return f.exports.WriteText(summary, path, replace) })
}

func (f *fileDialogs) askForHomework() {
	d := &pathDialog{
		prompt: "Name a folder for the homework: a small browser game whose loop is wrong. You fix it in four stages. " +
			"If the folder has your homework already, that opens, and no file is replaced.",
		boxes: []pathBox{{label: "Folder", text: "homework"}}, takesFolder: holdsPage, wanted: never,
	}
	f.ask("Homework", "Open", d, func(bool) error { return f.game.AttachHomework(d.path(0)) })
}

// openDropped handles paths that were dropped on the window. One path is attached or opened. Two are compared,
// with the older file as "before".
func (f *fileDialogs) openDropped(paths []string) error {
	switch {
	case len(paths) > 2:
		return errors.New("drop one file or game, or two files to compare")
	case len(paths) == 2 && modTime(paths[1]).Before(modTime(paths[0])):
		return f.files.Compare(paths[1], paths[0])
	case len(paths) == 2:
		return f.files.Compare(paths[0], paths[1])
	case f.game.CanAttach() && (f.game.LooksLikeGame(paths[0]) || folders.IsFolder(paths[0])):
		return f.game.Attach(paths[0])
	}
	return f.files.Open(paths[0])
}

func modTime(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// noteRecent adds the current game or files to the recent lists.
func (f *fileDialogs) noteRecent() {
	f.prefs.RecentGames.Add(f.game.Text())
	for _, path := range f.files.Paths() {
		if whole, err := filepath.Abs(path); err == nil {
			f.prefs.RecentFiles.Add(whole)
		}
	}
}
