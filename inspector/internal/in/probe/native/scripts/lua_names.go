package scripts

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
)

const (
	// largestSource keeps the reading of a file to a few milliseconds.
	largestSource = 4 << 20
	// mostNames bounds the cache for a game that keeps loading new code.
	mostNames = 10_000
)

var (
	luaDefinition = regexp.MustCompile(`^\s*(?:local\s+)?(?:function\s+([\w.:]+)|([\w.]+)\s*=\s*function)\s*\(`)
	luaKeyword    = regexp.MustCompile(`\bfunction\b`)
	luaEnd        = regexp.MustCompile(`\bend\b`)
)

// luaNames finds the names of Lua functions by reading their source files. LuaJIT does not store a function's name.
type luaNames struct {
	pid       int
	arguments []string
	known     map[luaFunction]string
}

func newLuaNames(pid int) *luaNames {
	commandLine, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // Without it, the working folder is still searched.
	arguments := strings.Split(string(commandLine), "\x00")[1:]
	return &luaNames{pid: pid, arguments: arguments, known: map[luaFunction]string{}}
}

// of returns a function's name, or "".
func (n *luaNames) of(function luaFunction) string {
	name, ok := n.known[function]
	if !ok {
		if len(n.known) == mostNames {
			clear(n.known)
		}
		name = definedName(n.source(function.file), function)
		n.known[function] = name
	}
	return name
}

// source returns the text of a Lua file. It searches the folders and .love archives on the game's command line, as in
// "love game", and then the working folder.
func (n *luaNames) source(file string) string {
	for _, folder := range n.arguments {
		if strings.HasSuffix(folder, ".love") {
			return n.readInArchive(folder, file) // Do not fall back: a file of the same name outside the archive may differ.
		}
		if source := n.read(path.Join(folder, file)); source != "" && !path.IsAbs(file) {
			return source
		}
	}
	return n.read(file)
}

// read returns the contents of a file, or "" if it is not a regular file. Reading a pipe could steal the game's input.
func (n *luaNames) read(file string) string {
	return readSource(os.DirFS(path.Dir(n.pathOf(file))), path.Base(file))
}

func (n *luaNames) readInArchive(archive, file string) string {
	opened, err := zip.OpenReader(n.pathOf(archive))
	if err != nil {
		return ""
	}
	defer func() { _ = opened.Close() }()
	return readSource(opened, path.Clean(file))
}

// pathOf turns a path as the game sees it into a path that we can open, even if the game has another root or working
// folder.
func (n *luaNames) pathOf(file string) string {
	if !path.IsAbs(file) {
		folder, _ := os.Readlink(fmt.Sprintf("/proc/%d/cwd", n.pid)) // A game that has ended has none.
		file = path.Join(folder, file)
	}
	return fmt.Sprintf("/proc/%d/root/%s", n.pid, file)
}

func readSource(folder fs.FS, file string) string {
	info, err := fs.Stat(folder, file)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > largestSource {
		return ""
	}
	source, _ := fs.ReadFile(folder, file) // A file that cannot be read gives no name.
	return string(source)
}

// definedName returns the name of the function defined on the given lines, or "". The first line must start exactly one
// named function, and the last line must contain "end". This also rejects most files that were edited after the game
// loaded them.
func definedName(source string, function luaFunction) string {
	lines := strings.Split(source, "\n")
	if function.firstLine < 1 || function.lastLine < function.firstLine || function.lastLine > len(lines) {
		return ""
	}
	first := lines[function.firstLine-1]
	match := luaDefinition.FindStringSubmatch(first)
	if match == nil || len(luaKeyword.FindAllString(first, 2)) != 1 || !luaEnd.MatchString(lines[function.lastLine-1]) {
		return ""
	}
	return match[1] + match[2]
}
