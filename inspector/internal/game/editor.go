package game

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// editors have a window of their own, and take a place as "file:line:column" after these words.
var editors = [][]string{{"code", "--goto"}, {"codium", "--goto"}, {"cursor", "--goto"}, {"zed"}, {"subl"}}

// Editor returns a function that opens one of the page's files at a line, in the first editor
// that is installed. It returns nil if there is none, or if the game is not a folder's page.
func (g Game) Editor() func(file string, line, column int) error {
	if g.Page == nil || !g.Page.IsFile() {
		return nil
	}
	for _, editor := range editors {
		program, err := exec.LookPath(editor[0])
		if err != nil {
			continue
		}
		return func(file string, line, column int) error {
			path, ok := code.FindSource(g.Page.Root(), file)
			if !ok {
				return fmt.Errorf("%s is not in the game's folder, nor in its project's", file)
			}
			// Windows hands a batch file's arguments to its shell, which would run a part of such a name.
			if strings.EqualFold(filepath.Ext(program), ".cmd") && strings.ContainsAny(path, `&|<>^%!"`) {
				return fmt.Errorf("%s has a sign in its name that cannot be passed to the editor; open it by hand", path)
			}
			return startBeside(program, append(editor[1:], fmt.Sprintf("%s:%d:%d", path, line, column))...)
		}
	}
	return nil
}

// OpenLesson shows a lesson in a second window, so that the attached game and its check stay.
func OpenLesson(name string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return startBeside(program, name)
}

// startBeside starts a program that outlives us.
func startBeside(program string, args ...string) error {
	command := exec.Command(program, args...)
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }() // How it ends is its own affair.
	return nil
}
