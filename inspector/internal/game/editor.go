package game

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// editors lists the graphical editors to look for. Each opens a "file:line:column" argument that follows these words.
var editors = [][]string{{"code", "--goto"}, {"codium", "--goto"}, {"cursor", "--goto"}, {"zed"}, {"subl"}}

// Editor returns a function that opens one of the page's files at a line, in the first editor that is installed. It
// returns nil if none is installed, or if the game is not a page on this disk.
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
			// Windows passes a .cmd file's arguments through its shell, which would run part of such a path as a
			// command.
			if strings.EqualFold(filepath.Ext(program), ".cmd") && strings.ContainsAny(path, `&|<>^%!"`) {
				return fmt.Errorf("%s has a character in its name that cannot be passed to the editor; open it by hand", path)
			}
			return startDetached(program, append(editor[1:], fmt.Sprintf("%s:%d:%d", path, line, column))...)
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
	return startDetached(program, name)
}

// startDetached starts a program that may keep running after loopscope exits.
func startDetached(program string, args ...string) error {
	command := exec.Command(program, args...)
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }() // Its exit status does not matter to us.
	return nil
}
