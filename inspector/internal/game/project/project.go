// Package project reads and adds to loopscope.toml, which lists a game's plays and
// the lines that it accepts. It may import game, and every layer before that.
package project

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/presets/textfile"
)

// FileName is the name of every project file.
const FileName = "loopscope.toml"

const (
	version = 1
	// mostBytes is far above any real file. It bounds what is read.
	mostBytes = 1 << 20
)

// Project is the content of one loopscope.toml. Its paths are absolute, or relative to the working folder.
type Project struct {
	Path string
	// It has a Page or a Command.
	Page, Root string
	Command    process.Line
	// FailOn has the IDs of findings.
	FailOn []string
	// Plays is never empty. A file that lists none has one with no name, which is explored.
	Plays   []Play
	Accepts []lines.Accept
	// Warnings says which parts of the recordings could not be used.
	Warnings []string

	// These are kept so that later errors can give a line number.
	gameField, rootField textfile.Field
}

// Play is a named way to play the game.
type Play struct {
	game.Play
	Name string
	// InputFile is empty unless the input is a file.
	InputFile string
}

// Load reads a file, and the inputs that it names. An error names the file, the line and the cure.
func Load(ctx context.Context, path string) (*Project, error) {
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	return Parse(ctx, path, data)
}

// read reads at most one byte more than mostBytes, which is enough for Parse to reject a file that is too large.
func read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, mostBytes+1))
}

// Parse is Load for a file that has been read.
func Parse(ctx context.Context, path string, data []byte) (*Project, error) {
	if len(data) > mostBytes {
		return nil, fmt.Errorf("%s: is over 1 MiB; keep a long input in a file of its own", path)
	}
	text := textfile.ToUTF8(data)
	if bytes.ContainsRune(text, 0) {
		return nil, fmt.Errorf("%s: is not a text file", path)
	}
	top, err := textfile.ParseTOML(path, text)
	if err != nil {
		return nil, err
	}
	// Check the version first. Otherwise a file from a newer loopscope would get a confusing error about an unknown
	// key.
	if err := top.Each(checkVersion); err != nil {
		return nil, err
	}
	p := &Project{Path: path}
	var plays, accepts, shared []textfile.Field
	err = top.Each(func(f textfile.Field) error {
		switch {
		case f.Key == "play":
			plays = f.Items()
		case f.Key == "accept":
			accepts = f.Items()
		case slices.Contains(sharedKeys, f.Key):
			shared = append(shared, f)
		default:
			return p.readTopKey(f)
		}
		return nil
	})
	if err == nil {
		err = p.checkGameKeys(top, accepts)
	}
	if err == nil {
		err = p.readPlays(ctx, plays, shared)
	}
	if err == nil {
		err = p.readAccepts(accepts)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func checkVersion(f textfile.Field) error {
	number, _ := f.Value.(int64)
	switch {
	case f.Key != "version" || number == version:
		return nil
	case number > version:
		return f.Errorf("this file is of version %d, and this loopscope reads version %d; update loopscope", number, version)
	}
	return f.Errorf("write version = %d", version)
}

var topKeys = []string{"version", "page", "command", "root", "fail_on"}

func (p *Project) readTopKey(f textfile.Field) (err error) {
	switch f.Key {
	case "version":
	case "page":
		p.gameField = f
		p.Page, err = textOf(f, `"dist"`)
		if !web.IsAddress(p.Page) {
			p.Page = p.pathOf(p.Page)
		}
	case "command":
		p.gameField = f
		p.Command.Dir = p.folder()
		p.Command.Args, err = f.Texts()
		if _, isList := f.Value.([]any); !isList || len(p.Command.Args) == 0 || p.Command.Args[0] == "" {
			return f.Errorf(`command must be a list of words; write command = ["./game", "--level", "1"]`)
		}
	case "root":
		p.rootField = f
		p.Root, err = textOf(f, `"."`)
		p.Root = p.pathOf(p.Root)
	case "fail_on":
		p.FailOn, err = readFindings(f)
	default:
		if slices.Contains(playKeys, f.Key) {
			return f.Errorf("%s belongs to a play; put the line [[play]] above it", f.Key)
		}
		return unknownKey(f, "the file", slices.Concat(topKeys, sharedKeys, []string{"[[play]]", "[[accept]]"}))
	}
	return err
}

func readFindings(f textfile.Field) ([]string, error) {
	names, err := f.Texts()
	if err != nil {
		return nil, err
	}
	ids, err := findings.Named(names)
	if err != nil {
		return nil, f.Errorf("fail_on: %w", err)
	}
	return ids, nil
}

func (p *Project) checkGameKeys(top textfile.Field, accepts []textfile.Field) error {
	isProgram := len(p.Command.Args) > 0
	switch {
	case isProgram && p.Page != "":
		return p.gameField.Errorf("it has both a page and a command; keep one")
	case !isProgram && p.Page == "":
		return top.Errorf(`it names no game; write page = "dist", or command = ["./game"], above the first [[play]]`)
	case isProgram && p.Root != "":
		return onlyForPages(p.rootField)
	case isProgram && len(accepts) > 0:
		return accepts[0].Errorf("[[accept]] is for a page, as loopscope cannot see a Linux program's lines; take it out")
	}
	return nil
}

var acceptKeys = []string{"file", "code", "why", "line"}

func (p *Project) readAccepts(entries []textfile.Field) error {
	for _, entry := range entries {
		accept := lines.Accept{Why: "No reason is given.", Where: fmt.Sprintf("%s:%d", p.Path, entry.Line())}
		err := entry.Each(func(f textfile.Field) (err error) {
			switch f.Key {
			case "file":
				var file string
				file, err = textOf(f, `"src/sky.js"`)
				accept.Files = p.spellingsOf(file)
			case "code":
				accept.Code, err = textOf(f, `"cloud.x -= 1"`)
			case "why":
				accept.Why, err = textOf(f, `"Decoration."`)
			case "line":
				number, _ := f.Value.(int64)
				accept.Near = int(number)
				if number < 1 {
					return f.Errorf("line must be a whole number from 1, with no quotes")
				}
			default:
				return unknownKey(f, "an [[accept]]", acceptKeys)
			}
			return err
		})
		if err != nil {
			return err
		}
		if accept.Files == nil || accept.Code == "" {
			return entry.Errorf(`an [[accept]] needs the line's file and its code, such as file = "src/sky.js" and code = "cloud.x -= 1"`)
		}
		p.Accepts = append(p.Accepts, accept)
	}
	return nil
}

// FindGame returns the project's game, or an error if it does not exist. Parse does not check that, because the game
// may not be built yet.
func (p *Project) FindGame(options game.Options) (g game.Game, err error) {
	g.Options = options
	if p.Page == "" {
		if g.Command, err = game.FindProgram(p.Command); err != nil {
			return g, p.gameField.Errorf("%w; build the game first, or correct this line", err)
		}
		return g, nil
	}
	page, err := web.FindPage(p.Page)
	if err != nil {
		return g, p.gameField.Errorf("%w; build the game first, or correct this line", err)
	}
	if g.Root == "" && p.Root != "" {
		g.Root = p.Root
		if _, err := page.Under(p.Root); err != nil {
			return g, p.rootField.Errorf("%s", strings.TrimPrefix(err.Error(), "--"))
		}
	}
	g.Page = &page
	return g, nil
}

func (p *Project) folder() string { return filepath.Dir(p.Path) }

// pathOf resolves a path against the project file's folder. It accepts backslashes, so a file written on Windows works
// everywhere.
func (p *Project) pathOf(written string) string {
	return game.PathFrom(p.folder(), strings.ReplaceAll(written, `\`, "/"))
}

// textOf returns a field's string value. It fails if the value is blank or is not a string.
func textOf(f textfile.Field, example string) (string, error) {
	text, _ := f.Value.(string)
	if strings.TrimSpace(text) == "" {
		return "", f.Errorf("%s takes some text in quotes, such as %s", f.Key, example)
	}
	return strings.TrimSpace(text), nil
}

func unknownKey(f textfile.Field, table string, keys []string) error {
	// In TOML, a key added at the end of the file belongs to the last table, which surprises users.
	if slices.Contains(topKeys, f.Key) {
		return f.Errorf("%s is for the whole file; move this line above the first [[play]] or [[accept]]", f.Key)
	}
	return f.Errorf("unknown key %.40q; %s has %s", f.Raw, table, readable.List(keys))
}

func onlyForPages(f textfile.Field) error {
	return f.Errorf("%s is for a page, and this game is a command; take it out", f.Key)
}
