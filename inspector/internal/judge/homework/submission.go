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
	// folders has more than one entry if the work was handed in as several copies.
	folders []string
}

// Find reports whether a folder, or its index.html, is the assignment. In a folder
// with no page it also looks one folder deeper, where unzipped work often is.
func Find(path string) (Submission, bool) {
	if filepath.Base(path) == pageFile {
		path = filepath.Dir(path)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return Submission{}, false
	}
	var found Submission
	if _, err := os.Stat(filepath.Join(path, pageFile)); err != nil {
		entries, _ := os.ReadDir(path) // A folder that cannot be read holds no assignment.
		for _, entry := range entries {
			inner := filepath.Join(path, entry.Name())
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && isAssignment(inner) {
				found.folders = append(found.folders, inner)
			}
		}
	}
	if len(found.folders) == 0 && isAssignment(path) {
		found.folders = []string{path}
	}
	return found, len(found.folders) > 0
}

func isAssignment(folder string) bool {
	for name, label := range labels {
		if data, err := readFile(folder, name); err == nil && bytes.Contains(data, []byte(label)) {
			return true
		}
	}
	return false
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
		return nil, fmt.Errorf("the file %s is missing; hand in the whole folder", name)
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
	if len(s.folders) != 1 {
		return nil, fmt.Errorf("the folder holds %d copies of the assignment; check each of them by its own name", len(s.folders))
	}
	for _, name := range []string{gameFile, pageFile} {
		data, err := readFile(s.folders[0], name)
		if err != nil {
			return nil, err
		}
		if !sameWords(data, starterFile(name)) {
			return nil, fmt.Errorf(`the file %s was changed, and only %s may be; run "loopscope homework" for a new folder, and copy your %[2]s there`,
				name, LoopFile)
		}
	}
	return readFile(s.folders[0], LoopFile)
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
		writeNew(filepath.Join(folder, "recorder.js"), recorder),
		writeNew(filepath.Join(folder, LoopFile), loop),
	)
}
