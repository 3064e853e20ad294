package project_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/game/project"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
)

const (
	ms     = time.Millisecond
	sample = "testdata/version1/loopscope.toml"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, want, got T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Error(diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v; want %q", err, want)
	}
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func scriptOf(t *testing.T, text string) probe.Script {
	script, err := probe.ParseScript(text)
	must(t, err)
	return script
}

// inFolderWith moves the test to a new folder with these files.
func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, []byte(text), 0o700))
	}
}

func attached(t *testing.T, text string) *project.File {
	g, err := game.Find(text, game.Options{}, game.DefaultPlay())
	must(t, err)
	return project.Locate(g)
}

func TestTheSampleOfVersion1ReadsHoweverItWasSaved(t *testing.T) {
	shared := game.DefaultPlay()
	shared.Displays = []float64{30, 144}
	first, boss := shared, shared
	first.Script = scriptOf(t, "0.3s click 320,250; 0.6s down ArrowRight")
	first.Storage = map[string]string{"lives": "3", "tutorialDone": "true"}
	first.Start, first.Duration = 1500*ms, 3000*ms
	boss.Script = scriptOf(t, "1s down ArrowRight")
	boss.From, boss.Until = 5000*ms, 20000*ms
	boss.Width, boss.Height = 800, 600
	boss.Seed = 7
	folder := filepath.Dir(sample)
	want := &project.Project{
		Path: sample, Page: filepath.Join(folder, "dist"), Root: folder, FailOn: []string{"leap"},
		Plays: []project.Play{
			{Play: first, Name: "first level"}, {Play: boss, Name: "boss", InputFile: filepath.Join(folder, "boss.txt")}, {Play: shared, Name: "explored"},
		},
		Accepts: []lines.Accept{
			{Code: "cloud.x -= 1", Why: "Decoration.", Where: sample + ":26"},
			{Code: "this.x += 1", Near: 40, Why: "Nobody looks at them.", Where: sample + ":31"},
		},
	}
	plain := strings.ReplaceAll(textOf(t, sample), "\r", "")
	windows := strings.ReplaceAll(plain, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	must(t, err)
	for _, text := range []string{plain, "\ufeff" + windows, wide} {
		got, err := project.Parse(t.Context(), sample, []byte(text))
		must(t, err)
		same(t, want, got, cmpopts.IgnoreUnexported(project.Project{}), cmpopts.IgnoreFields(lines.Accept{}, "Files"))
		same(t, "src/sky.js", got.Accepts[0].Files[0])
	}
}

func TestTheManualsFileIsRead(t *testing.T) {
	_, rest, _ := strings.Cut(textOf(t, "../../../../docs/ci.md"), "```toml")
	text, _, _ := strings.Cut(rest, "```")
	p, err := project.Parse(t.Context(), project.FileName, []byte(text))
	must(t, err)
	same(t, "first level", p.Plays[0].Name)
}

func TestAnAcceptedFileCountsFromTheProjectFileOrFromTheServedFolder(t *testing.T) {
	inFolderWith(t, map[string]string{"web/index.html": ""})
	p, err := project.Parse(t.Context(), project.FileName, []byte("page = 'web'\n[[accept]]\nfile = '.\\web\\js\\sky.js'\ncode = 'x++'"))
	must(t, err)
	same(t, []string{"web/js/sky.js", "js/sky.js"}, p.Accepts[0].Files[:2])
	same(t, []project.Play{{Play: game.DefaultPlay()}}, p.Plays)
}

func TestAMistakeIsToldWithItsLineAndItsCure(t *testing.T) {
	inFolderWith(t, map[string]string{"bad.txt": "\n1s press Spcae"})
	const page, program = "page = 'dist'\n", "command = ['./game']\n"
	const play = page + "[[play]]\n"
	for text, want := range map[string]string{
		"":                                       `1: it names no game; write page = "dist"`,
		"colour = 1\nversion = 2":                "2: this file is of version 2, and this loopscope reads version 1; update",
		"version = '1'":                          "1: write version = 1",
		"page = dist":                            `1: this value needs quotes; write page = "dist"`,
		"page = 3":                               "1: page takes some text in quotes",
		"command = './game -x'":                  "1: command must be a list of words",
		page + program:                           "2: it has both a page and a command",
		page + "fail_on = ['leep']":              "2: fail_on: use any, or some of",
		page + "plays = 1":                       `2: unknown key "plays"; the file has version, page`,
		page + "input = ''":                      "2: input belongs to a play",
		page + "play = 'a'":                      "2: play must be a table",
		play + "inputs = ''":                     `3: unknown key "inputs"; a [[play]] has name, input`,
		play + "fail_on = ['leap']":              "3: fail_on is for the whole file; move this line above",
		play + "name='a'\n[[play]]\nname='a'":    `4: the play at line 2 is also named "a"`,
		play + "input = ['1s press a']":          "3: input takes a script or a file's name",
		play + "input = '1s press Spcae'":        `3: input: the step "1s press Spcae" names no key`,
		play + "input = 'bad.txt'":               "3: input: bad.txt:2: the step",
		play + "input = 'level.lsr'":             "3: input: level.lsr: there is no such file",
		play + "storage = 'a'":                   "3: storage must be a table",
		play + "storage = { save = { a = 1 } }":  `3: storage: "save" must be text`,
		play + "start = 2":                       "3: start must be a time with its unit",
		play + "duration = '2m'":                 "3: duration 2m0s is out of range",
		play + "displays = [60]":                 "3: displays needs a rate to compare",
		play + "displays = [nan]":                "3: displays takes rates from 15 to 1000",
		play + "size = 800":                      "3: size: write a width and a height",
		play + "seed = 1.5":                      "3: seed must be a whole number",
		play + "input=''\nfrom = '2s'":           "2: until must be later than from",
		play + "input=''\nuntil = '1h'":          "2: until 1h0m0s is out of range",
		play + "until = '2s'":                    "2: from and until need an input",
		page + "[[accept]]\nfile = 'a.js'":       "2: an [[accept]] needs the line's file and its code",
		page + "[[accept]]\ncode = ' '":          "3: code takes some text",
		page + "[[accept]]\nreason = 'a'":        `3: unknown key "reason"; an [[accept]] has file, code, why`,
		program + "[[play]]\nstorage = {}":       "3: storage is for a page",
		program + "[[accept]]":                   "2: [[accept]] is for a page",
		program + "[[play]]\ninput='1s click a'": "3: input: only a page has selectors",
		strings.Repeat("#", 1<<20+1):             " is over 1 MiB",
	} {
		_, err := project.Parse(t.Context(), project.FileName, []byte(text))
		wantError(t, err, "loopscope.toml:"+want)
	}
}

func TestANewFileGoesWhereNoBuildWipesIt(t *testing.T) {
	for _, c := range []struct{ page, mark, want string }{
		{"a/game", "a/notes.txt", "a/game"},
		{"a/game/dist", "a/notes.txt", "a/game"},
		{"a/game/dist", "a/game/dist/package.json", "a/game"},
		{"a/game/build/web", "a/game/.git/HEAD", "a/game"},
		{"a/game/src", "a/game/package.json", "a/game"},
		{"a/games/snake", "a/.git/HEAD", "a/games/snake"},
		{"a/build/snake", "a/notes.txt", "a/build/snake"},
	} {
		inFolderWith(t, map[string]string{c.page + "/index.html": "", c.mark: ""})
		want, err := filepath.Abs(filepath.Join(c.want, project.FileName))
		must(t, err)
		same(t, want, attached(t, c.page).Path())
	}
}

func recordedPlay(t *testing.T) probe.Recorded {
	return probe.Recorded{
		Script:    scriptOf(t, "20ms click 30.5,40; 20ms press Space"),
		Refreshes: []time.Duration{0, 20 * ms, 37 * ms, 100 * ms, 9000 * ms}, Width: 900, Height: 500,
	}
}

func TestASavedPlayIsReadBackAsItWasPlayed(t *testing.T) {
	inFolderWith(t, map[string]string{"dist/index.html": "", "play-level-1.lsr": "mine"})
	played := recordedPlay(t)
	const name = `../Level "1"\`
	must(t, attached(t, "dist").AddPlay(name, played, 1500*ms, 9000*ms))
	p, err := project.Load(t.Context(), project.FileName)
	must(t, err)
	want := game.DefaultPlay()
	want.Script, want.Refreshes = played.Script, played.Refreshes
	want.Width, want.Height = 900, 500
	want.From, want.Until = 1500*ms, 9000*ms
	same(t, []project.Play{{Play: want, Name: name, InputFile: "play-level-1-2.lsr"}}, p.Plays)
	same(t, "dist", p.Page)
	same(t, "mine", textOf(t, "play-level-1.lsr"))
	wantError(t, attached(t, "dist").AddPlay(name, played, 0, 9000*ms), "already has a play named")
}

func TestAProgramsFewKeysAreSavedAsAScript(t *testing.T) {
	inFolderWith(t, map[string]string{"game.exe": "#!/bin/sh"})
	whole, err := filepath.Abs("game.exe")
	must(t, err)
	must(t, attached(t, whole).AddPlay("jump", probe.Recorded{Script: scriptOf(t, "0.5s press Space")}, 0, 3000*ms))
	_, got, _ := strings.Cut(textOf(t, project.FileName), "\n")
	same(t, `version = 1
command = ["./game.exe"]

[[play]]
name = "jump"
input = "0.5s down Space; 0.58s up Space"
until = "3s"
seed = 1
`, got)
}

func TestAnEntryIsAddedAfterAllThatTheUserWrote(t *testing.T) {
	const own = "# Mine.\r\npage='web'  # Here.\r\n[[play]]\r\nname='a' # The end."
	inFolderWith(t, map[string]string{"web/index.html": "", "web/sky.js": "a.x++;\nb.x++;\nb.x++;", project.FileName: own})
	file := attached(t, "web/index.html")
	must(t, file.Accept(lines.Line{Diagnostic: lines.Diagnostic{File: "sky.js", Line: 1, Code: "a.x++;"}}, "Far\naway."))
	must(t, file.Accept(lines.Line{Diagnostic: lines.Diagnostic{File: "sky.js", Line: 3, Code: "b.x++;"}}, "Small."))
	same(t, own+strings.ReplaceAll(`

[[accept]]
file = "web/sky.js"
code = "a.x++;"
why = "Far away."

[[accept]]
file = "web/sky.js"
code = "b.x++;"
line = 3
why = "Small."
`, "\n", "\r\n"), textOf(t, project.FileName))
}

func TestAFileThatCannotTakeAPlayIsLeftAlone(t *testing.T) {
	for own, want := range map[string]string{
		"page = 'dist'\nsize = 3":                "loopscope.toml:2: size",
		"page = 'other'":                         "loopscope.toml:1: this file is for another game",
		"page = 'dist'\nplay = [{ name = 'a' }]": "was not changed",
	} {
		inFolderWith(t, map[string]string{"dist/index.html": "", project.FileName: own})
		wantError(t, attached(t, "dist").AddPlay("b", recordedPlay(t), 0, 9000*ms), want)
		same(t, own, textOf(t, project.FileName))
		if left, _ := filepath.Glob("*.lsr"); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}
