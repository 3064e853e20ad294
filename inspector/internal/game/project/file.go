package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/presets/textfile"
)

// File is the loopscope.toml of an attached game. Entries are only appended, so the user's own text and comments are
// kept.
type File struct {
	path string
	game game.Game
}

// Path is absolute.
func (f *File) Path() string { return f.path }

func (f *File) folder() string { return filepath.Dir(f.path) }

// Parse returns the names of the plays and the accepted lines in the file's content. It fails if the file is for
// another game.
func (f *File) Parse(data []byte) (plays []string, accepts []lines.Accept, err error) {
	p, err := Parse(context.Background(), f.path, data)
	if err != nil {
		return nil, nil, err
	}
	if !p.isFor(f.game) {
		return nil, nil, p.gameField.Errorf("this file is for another game; attach that one, or keep this game in a folder of its own")
	}
	for _, play := range p.Plays {
		if play.Name != "" {
			plays = append(plays, play.Name)
		}
	}
	return plays, p.Accepts, nil
}

// AddPlay appends a play, to be judged between from and until. It creates the file if necessary.
func (f *File) AddPlay(name string, played probe.Recorded, from, until time.Duration) error {
	name = strings.TrimSpace(readable.Line(name))
	if name == "" {
		return errors.New(`the play needs a name, such as "first level"`)
	}
	data, plays, err := f.current()
	if err != nil {
		return err
	}
	if slices.Contains(plays, name) {
		return fmt.Errorf("%s already has a play named %q; choose another name", FileName, name)
	}
	input, isScript := played.Script.KeysAsText()
	// A page replays the recorded frame times, which decide the frame that each input lands in. So a page's input needs
	// a recording, and cannot be saved as a script.
	isScript = isScript && (f.game.Page == nil || len(played.Script) == 0)
	if !isScript {
		if input, err = f.writeRecording(name, played); err != nil {
			return err
		}
	}
	entry := "[[play]]\n" + keyLine("name", name) + keyLine("input", input)
	if from > 0 {
		entry += keyLine("from", seconds(from))
	}
	entry += keyLine("until", seconds(until))
	usual := game.DefaultPlay()
	if isScript && f.game.Page != nil && played.Width > 0 && (played.Width != usual.Width || played.Height != usual.Height) {
		entry += keyLine("size", fmt.Sprintf("%dx%d", played.Width, played.Height))
	}
	// Always write the seed, because the top of the file may set a different one.
	entry += fmt.Sprintf("seed = %d\n", f.game.Play.Seed)
	err = f.add(data, entry)
	if err != nil && !isScript {
		_ = os.Remove(filepath.Join(f.folder(), input)) // The entry was not written, so its recording is not needed.
	}
	return err
}

var notInFileName = regexp.MustCompile(`[^\p{L}\p{N}]+`)

// writeRecording saves the play as a recording, and returns the file's name. It never overwrites a file.
func (f *File) writeRecording(playName string, played probe.Recorded) (name string, err error) {
	// This is well within what any file system allows.
	const mostLetters = 40
	stem := "play-" + strings.Trim(notInFileName.ReplaceAllString(strings.ToLower(readable.Shortened(playName, mostLetters)), "-"), "-")
	stem = strings.TrimSuffix(strings.Replace(stem, "play-play-", "play-", 1), "-")
	name = stem + ".lsr"
	for serial := 2; ; serial++ {
		err = writers.Write(filepath.Join(f.folder(), name), false, func(w io.Writer) error {
			recorder := recording.NewWriter(w, playName)
			played.EachFrame(recorder.Add)
			return recorder.Close()
		})
		if !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		name = fmt.Sprintf("%s-%d.lsr", stem, serial)
	}
}

// Accept appends an [[accept]] entry for a line, with the user's reason. It creates the file if necessary.
func (f *File) Accept(line lines.Line, why string) error {
	why = strings.TrimSpace(readable.Line(why))
	if why == "" {
		return errors.New(`say why the line may stay, such as "Decoration."`)
	}
	data, _, err := f.current()
	if err != nil {
		return err
	}
	file := line.File
	whole, source, isFound := FindSource(line.Diagnostic, f.game.Page.Location(), f.game.Page.Root(), f.folder())
	if isFound {
		file = relative(f.folder(), whole)
	}
	entry := "[[accept]]\n" + keyLine("file", file) + keyLine("code", line.Code)
	if !isFound || len(lines.FindCode(source, line.Code)) > 1 {
		entry += fmt.Sprintf("line = %d\n", line.Line)
	}
	return f.add(data, entry+keyLine("why", why))
}

// current returns the file's content, or the heading of a new file if there is none. It fails if the file has an error,
// so that nothing is appended to a broken file.
func (f *File) current() (data []byte, plays []string, err error) {
	data, err = read(f.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return []byte(f.heading()), nil, nil
	}
	if err == nil {
		plays, _, err = f.Parse(data)
	}
	return data, plays, err
}

func (f *File) heading() string {
	text := fmt.Sprintf("# \"loopscope check\", run in this folder, checks each of these plays.\nversion = %d\n", version)
	page := f.game.Page
	switch {
	case page == nil:
		var words []string
		for _, word := range f.game.Command.Args {
			if short := relative(f.folder(), word); filepath.IsAbs(word) && filepath.IsLocal(short) {
				word = "./" + short
			}
			words = append(words, quoted(word))
		}
		return text + "command = [" + strings.Join(words, ", ") + "]\n"
	case !page.IsFile():
		return text + "# CI needs this server running. It is simpler to name the built game's folder, such as \"dist\".\n" + keyLine("page", page.Location())
	}
	text += keyLine("page", relative(f.folder(), page.Location()))
	if page.Root() != filepath.Dir(page.Path()) {
		text += keyLine("root", relative(f.folder(), page.Root()))
	}
	return text
}

// add appends an entry and writes the file, unless the result would not parse. It writes UTF-8, and keeps the file's
// line endings.
func (f *File) add(data []byte, entry string) error {
	text := strings.TrimRight(string(textfile.ToUTF8(data)), "\n") + "\n\n" + entry
	if bytes.ContainsRune(data, '\r') {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if _, _, err := f.Parse([]byte(text)); err != nil {
		return fmt.Errorf("%s was not changed, because the new entry would make it invalid: %w", FileName, err)
	}
	return writers.WriteFile(f.path, []byte(text), true)
}

func keyLine(key, text string) string { return key + " = " + quoted(text) + "\n" }

var escapedInTOML = regexp.MustCompile(`["\\[:cntrl:]]`)

// quoted writes a TOML string in double quotes, as the manual does.
func quoted(text string) string {
	return `"` + escapedInTOML.ReplaceAllStringFunc(strings.ToValidUTF8(text, "?"), func(letter string) string {
		short := map[string]string{`"`: `\"`, `\`: `\\`, "\t": `\t`}
		return cmp.Or(short[letter], fmt.Sprintf(`\u%04X`, letter[0]))
	}) + `"`
}

func seconds(d time.Duration) string { return readable.Rounded(d.Seconds(), 3) + "s" }
