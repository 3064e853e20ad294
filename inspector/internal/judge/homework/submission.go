package homework

import (
	"bytes"
	_ "embed" // It embeds the recorder.
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// largestFile is about a thousand times the size of a correct loop.js. A larger file is not read.
const largestFile = 1 << 20

// LoopLabel marks a script as the homework's loop.
const LoopLabel = "loopscope homework: the loop"

// labels has the comment near the top of each starter file. A folder is the homework if any one file has its label.
var labels = map[string]string{
	pageFile: "loopscope homework: the page",
	gameFile: "loopscope homework: the game",
	LoopFile: LoopLabel,
}

//go:embed recorder.js
var recorder []byte

// Submission is one student's work.
type Submission struct {
	// copies has more than one entry if the work was handed in several times.
	copies []work
}

// work is the location of one copy of the student's loop.
type work struct {
	folder, loop string
	// isAlone is set if the user named only the script. The other files in its folder may then be other students'.
	isAlone bool
}

// Find reports whether a path is the homework. The path is a folder, its index.html, or a single script. In a
// folder with no page, Find also looks one folder deeper, where unzipped work often is.
func Find(path string) (Submission, bool) {
	if filepath.Base(path) == pageFile {
		path = filepath.Dir(path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return Submission{}, false
	}
	if !info.IsDir() {
		alone := work{folder: filepath.Dir(path), loop: filepath.Base(path), isAlone: true}
		return Submission{copies: []work{alone}}, isLabelledLoop(alone) || callsTheGame(alone)
	}
	copies := workIn(path)
	return Submission{copies: copies}, len(copies) > 0
}

// workIn finds the copies of the homework in a folder. It prefers a complete assignment to a script with no page. A
// script may have any name, because browsers and school sites rename files.
func workIn(folder string) []work {
	var whole, scripts []work
	if !has(folder, pageFile) {
		scripts = scriptsIn(folder, func(w work) bool { return isLabelledLoop(w) || callsTheGame(w) })
		entries, _ := os.ReadDir(folder) // A folder that cannot be read holds no assignment.
		for _, entry := range entries {
			inner := filepath.Join(folder, entry.Name())
			switch {
			case !entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
			case has(inner, pageFile) && isLabelled(inner):
				whole = append(whole, work{folder: inner, loop: LoopFile})
			default:
				// Another game's sources may also call game.update, so a script in a sub-folder must have the
				// label.
				scripts = append(scripts, scriptsIn(inner, isLabelledLoop)...)
			}
		}
	}
	switch {
	case whole != nil:
		return whole
	case scripts == nil && isLabelled(folder):
		return []work{{folder: folder, loop: LoopFile}}
	}
	return scripts
}

func scriptsIn(folder string, isLoop func(work) bool) (found []work) {
	entries, _ := os.ReadDir(folder) // A folder that cannot be read holds no assignment.
	for _, entry := range entries {
		if w := (work{folder: folder, loop: entry.Name()}); isLoop(w) {
			found = append(found, w)
		}
	}
	return found
}

// HasPage reports whether the submission includes its index.html.
func (s Submission) HasPage() bool {
	return slices.ContainsFunc(s.copies, func(w work) bool { return !w.isAlone && has(w.folder, pageFile) })
}

func has(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return err == nil
}

func isLabelled(folder string) bool {
	for name, label := range labels {
		if data, err := readFile(folder, name); err == nil && bytes.Contains(data, []byte(label)) {
			return true
		}
	}
	return false
}

// says reports whether the loop's file contains a text. It is false if the file is not a .js file, or cannot be
// read.
func (w work) says(text string) bool {
	if !strings.EqualFold(filepath.Ext(w.loop), ".js") {
		return false
	}
	data, _ := readFile(w.folder, w.loop)
	return bytes.Contains(data, []byte(text))
}

func isLabelledLoop(w work) bool { return w.says(LoopLabel) }

func callsTheGame(w work) bool { return w.says("game.update") && w.says("game.render") }

// readFile reads one file of a submission. It does not follow a symbolic link out of the folder, such as a link to
// another student's work. Its error is worded for the student.
func readFile(folder, name string) ([]byte, error) {
	unreadable := fmt.Errorf("the file %s cannot be read; it must be a plain file in the folder, of under 1 MB", name)
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, unreadable
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the file %s is missing", name)
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return nil, unreadable
	}
	data, err := root.ReadFile(name)
	if err != nil {
		return nil, unreadable
	}
	return data, nil
}

// readLoop returns the student's loop, or else says why the work cannot be marked.
func (s Submission) readLoop() ([]byte, error) {
	if len(s.copies) != 1 {
		return nil, fmt.Errorf("the folder holds %d copies of the assignment; check each of them by its own name", len(s.copies))
	}
	w := s.copies[0]
	for _, name := range []string{gameFile, pageFile} {
		// The loop is played in our own page, so game.js and index.html may be missing. But if one was changed, the
		// loop was written for a different game.
		if w.isAlone || !has(w.folder, name) {
			continue
		}
		data, err := readFile(w.folder, name)
		if err != nil {
			return nil, err
		}
		if !sameWords(data, starterFile(name)) {
			return nil, fmt.Errorf(`the file %s was changed, and only %s may be; run "loopscope homework" for a new folder, and copy your %[2]s there`,
				name, LoopFile)
		}
	}
	return readFile(w.folder, w.loop)
}

// sameWords compares two files. It ignores what an editor or git may change by itself: line ends, indents and a
// byte order mark.
func sameWords(a, b []byte) bool {
	a = bytes.TrimPrefix(a, []byte("\ufeff"))
	return slices.EqualFunc(bytes.Fields(a), bytes.Fields(b), bytes.Equal)
}

// writeMarkingPage fills a folder with our own page and game, the recorder, and a student's loop.
func writeMarkingPage(folder string, loop []byte) error {
	const loopTag = `<script src="loop.js">`
	page := strings.Replace(string(starterFile(pageFile)), loopTag, `<script src="recorder.js"></script>`+loopTag, 1)
	return errors.Join(
		writeNew(filepath.Join(folder, pageFile), []byte(page)),
		writeNew(filepath.Join(folder, gameFile), starterFile(gameFile)),
		writeNew(filepath.Join(folder, recorderFile), recorder),
		writeNew(filepath.Join(folder, LoopFile), loop),
	)
}
