package game

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// Find reads what the user types or drops into the window, as a game. With no text,
// that is one which connects by itself. It starts nothing.
func Find(text string, options Options, play Play) (Game, error) {
	g := Game{Options: options, Play: play}
	text = strings.TrimSpace(text)
	if text == "" {
		return g, nil
	}
	line, err := readGameText(text)
	if err != nil {
		return Game{}, err
	}
	if line.Dir == "" && len(line.Args) == 1 && isMeantAsPage(line.Args[0]) {
		g.Page, err = findPage(line.Args[0], options.Root)
	} else {
		g.Command, err = FindProgram(line)
	}
	return g, err
}

// LooksLikeGame reports whether a path is a page, an address or a program.
func LooksLikeGame(path string) bool {
	path = process.ExpandHome(strings.TrimSpace(path))
	return web.LooksLikePage(path) || isProgramFile(path)
}

// readGameText takes an address, or a path that exists, as one word whatever it holds.
func readGameText(text string) (process.Line, error) {
	if whole := process.ExpandHome(text); exists(whole) || web.IsAddress(whole) {
		return process.Line{Args: []string{whole}}, nil
	}
	return process.ParseLine(text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isMeantAsPage is false for a program's name, even beside a folder of that name with no page in it.
func isMeantAsPage(word string) bool {
	if _, err := web.FindPage(word); err == nil {
		return true
	}
	_, notProgram := exec.LookPath(word)
	return notProgram != nil && web.LooksLikePage(word)
}

// engineFiles tells how to start a folder that has one of these files.
var engineFiles = []struct{ file, command string }{
	{"main.lua", "love %s"},
	{"project.godot", "godot --path %s"},
	{"go.mod", "cd %s && go run ."},
	{"Cargo.toml", "cd %s && cargo run"},
	{"main.py", "cd %s && python3 main.py"},
}

func findPage(word, root string) (*web.Page, error) {
	page, err := web.FindPage(word)
	if err == nil {
		// The root was given for the window's first game, and this one may be elsewhere.
		if under, err := page.Under(root); err == nil {
			page = under
		}
		return &page, nil
	}
	for _, engine := range engineFiles {
		if exists(filepath.Join(word, engine.file)) {
			command := fmt.Sprintf(engine.command, process.Quote(word))
			return nil, fmt.Errorf("%s: has no index.html, but has %s; try: %s", word, engine.file, command)
		}
	}
	return nil, err
}

// FindProgram checks that a command can be started. It makes the folder absolute,
// and the program's path too if that is in another folder than ours.
func FindProgram(line process.Line) (process.Line, error) {
	program := line.Args[0]
	isPath := filepath.Base(program) != program
	if line.Dir != "" {
		dir, err := filepath.Abs(line.Dir)
		if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
			return line, fmt.Errorf("%s: there is no such folder", line.Dir)
		}
		line.Dir = dir
		if isPath && !filepath.IsAbs(program) {
			program = filepath.Join(dir, program)
		}
	}
	_, err := exec.LookPath(program)
	if inFolder, _ := filepath.Abs(filepath.Join(line.Dir, program)); err != nil && !isPath && isProgramFile(inFolder) {
		program = inFolder
		_, err = exec.LookPath(program)
	}
	if err != nil {
		return line, whyNotRunnable(program)
	}
	line.Args = slices.Concat([]string{program}, line.Args[1:])
	return line, nil
}

func whyNotRunnable(program string) error {
	switch {
	case isProgramFile(program):
		return fmt.Errorf("%s: may not be run; allow that with: chmod +x %s", program, process.Quote(program))
	case exists(program):
		return fmt.Errorf("%s: is not a page or a program; give the command that starts the game", program)
	case strings.Contains(program, "="):
		return errors.New("to set a variable, start the command with env, as in: env NAME=value ./game")
	}
	return fmt.Errorf("%.200s: there is no such folder, file or program", program)
}

// programMarks are how a Linux program, a script and a macOS program begin.
var programMarks = []string{"\x7fELF", "#!", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}

// isProgramFile goes by the content, as every file on some disks is marked executable.
func isProgramFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if strings.EqualFold(filepath.Ext(path), ".exe") {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const longestMark = 4
	start, _ := io.ReadAll(io.LimitReader(file, longestMark)) // What cannot be read has no mark.
	return slices.ContainsFunc(programMarks, func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) })
}

// portableText writes a command so that it means the same in any working folder.
// The folder is left out only if the command names its game by an absolute path.
func portableText(line process.Line) string {
	isRelativePath := func(arg string) bool { return !filepath.IsAbs(arg) && exists(arg) }
	namesItsGame := slices.ContainsFunc(line.Args, filepath.IsAbs) && !slices.ContainsFunc(line.Args, isRelativePath)
	if line.Dir == "" && !namesItsGame {
		line.Dir, _ = os.Getwd() // A folder that has been removed cannot be named.
	}
	return line.String()
}
