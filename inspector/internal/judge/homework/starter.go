// Package homework is the course's assignment: a page whose game loop a student fixes in four stages. It writes the
// starter, recognises a submission, and marks it. It imports no browser driver.
//
// Only the loop's behaviour is marked. game.PageChecker calls Find before any other check. Mark then writes the
// student's loop.js into a temporary folder, with our own copy of the page. There, recorder.js records each call of
// game.update and game.render. It puts its totals in an element's style, so they come back in an ordinary
// probe.Trace.
//
// Mark plays up to four runs on modelled displays: 30 Hz, 144 Hz, 60 Hz with a stall, and 20 Hz if no frame has run
// two updates yet. Each run starts with 0.5 s at 60 Hz, and is then recorded for 2 s. Speed and smoothness are
// measured over the last 1.5 s. The rules for the stages are in stages.go.
//
// A loop that fails a stage is played twice more, at 480 Hz, without and with a stall. ideas.go uses those runs to
// give partial credit.
package homework

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// A submission's index.html and game.js are compared with the starter's. So never change those two files: every
// submission that began from an earlier release would fail.
//
//go:embed starter
var starter embed.FS

// The files of the assignment.
const (
	LoopFile         = "loop.js" // The student edits only this one.
	InstructionsFile = "README.txt"
	pageFile         = "index.html"
	gameFile         = "game.js"
	recorderFile     = "recorder.js"
)

var starterFiles = []string{pageFile, gameFile, LoopFile, InstructionsFile}

func starterFile(name string) []byte {
	data, _ := starter.ReadFile("starter/" + name) // Each of starterFiles is embedded.
	return data
}

// StarterLoop is the loop that a student begins with.
func StarterLoop() string { return string(starterFile(LoopFile)) }

// Scripts returns the scripts that run before a student's loop during marking, by file name.
func Scripts() map[string][]byte {
	return map[string][]byte{gameFile: starterFile(gameFile), recorderFile: recorder}
}

// Instruction is what a stage asks of the student.
type Instruction struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// numberedParagraph matches a stage in the instructions: its title, and the indented lines under that.
var numberedParagraph = regexp.MustCompile(`(?m)^\d\. (.+)\n((?:   .+\n)+)`)

// Instructions returns one Instruction for each stage, taken from the starter's README.txt.
var Instructions = sync.OnceValue(func() (all []Instruction) {
	// A checkout on Windows may have changed the line ends.
	text := strings.ReplaceAll(string(starterFile(InstructionsFile)), "\r", "")
	for _, m := range numberedParagraph.FindAllStringSubmatch(text, -1) {
		all = append(all, Instruction{Title: m[1], Text: strings.Join(strings.Fields(m[2]), " ")})
	}
	return all
})

// WriteStarter writes the assignment into a folder, which it makes if need be. If one
// of its files is there already, it writes nothing, and the error is fs.ErrExist.
func WriteStarter(dir string) error {
	for _, name := range starterFiles {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s: %w", path, fs.ErrExist)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for i, name := range starterFiles {
		if err := writeNew(filepath.Join(dir, name), starterFile(name)); err != nil {
			// Remove the files that were written, or the next try would refuse to replace them.
			for _, written := range starterFiles[:i] {
				_ = os.Remove(filepath.Join(dir, written))
			}
			return err
		}
	}
	return nil
}

// writeNew never replaces a file, and leaves none behind if it fails.
func writeNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
