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

// largestFile is a thousand times a right answer, and keeps a stray file out of memory.
const largestFile = 1 << 20

// labels has the words near the top of each file by which the assignment is known. One of them is enough.
var labels = map[string]string{
	pageFile: "loopscope homework: the page",
	gameFile: "loopscope homework: the game",
	LoopFile: "loopscope homework: the loop",
}

//go:embed recorder.js
var recorder []byte

// Submission is one student's work.
type Submission struct {
	// copies has more than one entry if the work was handed in several times.
	copies []work
}

// work is where a loop is.
type work struct {
	folder, loop string
	// isAlone is set if only the loop's file was named, so that its neighbours are not the student's.
	isAlone bool
}

// Find reports whether a folder, its index.html, or a script by itself is the assignment. In a
// folder with no page it also looks one folder deeper, where unzipped work often is.
func Find(path string) (Submission, bool) {
	if filepath.Base(path) == pageFile {
		path = filepath.Dir(path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return Submission{}, false
	}
	var found Submission
	if !info.IsDir() {
		alone := work{folder: filepath.Dir(path), loop: filepath.Base(path), isAlone: true}
		return Submission{copies: []work{alone}}, isLoop(alone.folder, alone.loop)
	}
	if !has(path, pageFile) {
		entries, _ := os.ReadDir(path) // A folder that cannot be read holds no assignment.
		for _, entry := range entries {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				found.copies = append(found.copies, workIn(filepath.Join(path, entry.Name()))...)
			}
		}
	}
	if len(found.copies) == 0 {
		found.copies = workIn(path)
	}
	return found, len(found.copies) > 0
}

// HasPage reports whether the work has the page that plays it.
func (s Submission) HasPage() bool {
	return slices.ContainsFunc(s.copies, func(w work) bool { return !w.isAlone && has(w.folder, pageFile) })
}

func has(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return err == nil
}

// workIn takes a script of any name where a folder has no page, as a browser or a school's site renames what is handed in.
func workIn(folder string) (copies []work) {
	if !has(folder, pageFile) && !has(folder, LoopFile) {
		entries, _ := os.ReadDir(folder) // A folder that cannot be read holds no assignment.
		for _, entry := range entries {
			if entry.Name() != gameFile && isLoop(folder, entry.Name()) {
				copies = append(copies, work{folder: folder, loop: entry.Name()})
			}
		}
	}
	isLoneLoop := !has(folder, pageFile) && isLoop(folder, LoopFile)
	if copies == nil && (isLoneLoop || isLabelled(folder)) {
		copies = []work{{folder: folder, loop: LoopFile}}
	}
	return copies
}

func isLabelled(folder string) bool {
	for name, label := range labels {
		if data, err := readFile(folder, name); err == nil && bytes.Contains(data, []byte(label)) {
			return true
		}
	}
	return false
}

// isLoop knows a script by its label, or else by its calls of the game.
func isLoop(folder, name string) bool {
	if !strings.EqualFold(filepath.Ext(name), ".js") {
		return false
	}
	data, _ := readFile(folder, name) // A file that cannot be read says neither.
	says := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	return says(labels[LoopFile]) || says("game.update") && says("game.render")
}

// readFile follows no link out of the folder, such as one to another student's work. Its error is a sentence for the student.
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
		// The loop is played in our own page, so it needs neither. A changed one shows that it was written for another game.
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

// sameWords ignores what an editor or git may change unasked: line ends, indents and a byte order mark.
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
