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

// Find turns the text that the user types or drops into the window into a Game. Empty text means a game that connects
// to the inspector by itself. Find starts nothing.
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

// readGameText splits the text into a command line. An address or an existing path stays one word, even if it has
// spaces or quotes.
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

// isMeantAsPage reports whether a word names a page instead of a program. If it names both a program and a folder with
// no page in it, the program wins.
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
		// --root was given for the window's first game. Ignore it if this game is not inside that folder.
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

// FindProgram checks that a command can be started. It makes the command's folder absolute. It also makes the program's
// path absolute, if that is relative to the command's folder.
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
		return fmt.Errorf("%s: is not executable; run: chmod +x %s", program, process.Quote(program))
	case exists(program):
		return fmt.Errorf("%s: is not a page or a program; give the command that starts the game", program)
	case strings.Contains(program, "="):
		return errors.New("to set a variable, start the command with env, as in: env NAME=value ./game")
	}
	return fmt.Errorf("%.200s: there is no such folder, file or program", program)
}

// magicNumbers are the first bytes of a Linux program, a script and a macOS program.
var magicNumbers = []string{"\x7fELF", "#!", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}

// isProgramFile reports whether a file is a program, by its first bytes or an .exe name. It ignores the executable bit,
// because some file systems set that on every file.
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
	start, _ := io.ReadAll(io.LimitReader(file, longestMark)) // An unreadable file matches no magic number.
	return slices.ContainsFunc(magicNumbers, func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) })
}

// portableText writes a command so that it means the same in any working folder.
// The folder is left out only if the command names its game by an absolute path.
func portableText(line process.Line) string {
	isRelativePath := func(arg string) bool { return !filepath.IsAbs(arg) && exists(arg) }
	namesItsGame := slices.ContainsFunc(line.Args, filepath.IsAbs) && !slices.ContainsFunc(line.Args, isRelativePath)
	if line.Dir == "" && !namesItsGame {
		line.Dir, _ = os.Getwd() // If the working folder was deleted, Dir stays empty.
	}
	return line.String()
}
