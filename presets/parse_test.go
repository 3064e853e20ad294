package presets_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
	"github.com/loopscope/loopscope/presets"
)

func sceneParams(s loopcore.Settings) ([]loopcore.Param, error) {
	game, err := scenes.New(s)
	if err != nil {
		return nil, err
	}
	return loopcore.NewPort(game).Params(), nil
}

func parse(text string) (presets.Preset, error) {
	return presets.Parse("p.toml", []byte(text), sceneParams)
}

func TestAFileAsPeopleSaveItReadsAsTheCleanOne(t *testing.T) {
	const clean = "title = \"Café\"\nfps = 59.94\nstep = \"1/50\"\nmax_frame = \"250ms\"\nloop = \"semi-fixed\"\n[params]\nspeed = 200\n"
	want := presets.Preset{Title: "Café", Settings: loopcore.Patch{
		"fps": "59.94", "step": "1/50", "max_frame": "250ms", "loop": "semi-fixed", "params.speed": "200",
	}}
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		return text
	}
	ansi, _ := charmap.Windows1252.NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16, no BOM": utf16(unicode.LittleEndian, unicode.IgnoreBOM), "Windows-1252": ansi, "no-break spaces": strings.ReplaceAll(clean, " ", "\u00a0"),
		"typed": "Title = 'Café'\nVERSION = '1'\nFPS = '59.94'\nStep = '50 Hz'\nMax-Frame = '0.25 S'\nloop = 'Semi_Fixed'\n[Params]\nSpeed = '200'",
	} {
		got, err := parse(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nstep = 16":                         `p.toml:3: step 16 has no unit; write "16ms", "1/60" or "60hz"`,
		"slow = 1\nstep = 1/60":                 `p.toml:2: this value needs quotes; write step = "1/60"`,
		"step = “1/60”":                         "p.toml:1: curly quotes",
		"\nmax_fram = '1s'":                     "p.toml:2: unknown key max_fram; did you mean max_frame?",
		"titel = 'x'":                           "did you mean title?",
		"fps = nan":                             "p.toml:1: fps NaN is not a finite number",
		"fps = 0.5":                             "out of range; use 1 to 1000, or 0 for uncapped",
		"fps = '59,94'":                         "has a comma",
		"fps = [1]":                             "takes one number or text",
		"hitch = 5":                             `has no unit; write "5ms" or "5s"`,
		"max_updates = 1.5":                     "not a whole number",
		"fps = 1\nFPS = 2":                      `p.toml:2: "fps" is given twice`,
		"fps = 1\nfps = 2":                      "p.toml:2:",
		"loop = 'fixd'":                         "did you mean fixed?",
		"\nscene = 'x'":                         `p.toml:2: scene "x" is not one of logo`,
		"[params]\nspeed = 0":                   "p.toml:2: speed 0 is out of range",
		"[params]\nfps = 30":                    "move this line above [params]",
		"[[lane]]\n[[lane]]\nslow = 0":          "p.toml:3: slow 0 is out of range",
		"[[lane]]\n[lane.params]\nwall = 1":     "p.toml:3: unknown parameter wall",
		"[[lane]]\nscene = 'jump'":              "share one scene",
		strings.Repeat("[[lane]]\n", 5):         "p.toml:5: a preset has at most 4 lanes",
		"shiny = 1\nversion = 2":                "p.toml:2: this preset is of version 2",
		" \n":                                   "p.toml: is empty",
		strings.Repeat("#", 1<<20+1):            "over 1 MiB",
		"a = " + strings.Repeat("[", 500000):    "too many keys or brackets",
		"[[page]]\nquestion = 'q'":              "p.toml:1: a question needs",
		"[[page]]\n[[page]]\nshow = ['x']":      `p.toml:3: "x" is not a panel`,
		"[[page]]\n[[page.lane]]\nfps = -1":     "p.toml:3: fps -1 is out of range",
		"[[page]]\n[page.task]\ntext = 'do it'": "p.toml:2: a task needs",
		"\"\\u001b[2J\" = 1":                    `unknown key "\x1b[2J"`,
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestBuiltinPresetsLoadAndSurviveSaving(t *testing.T) {
	for _, e := range presets.Builtin() {
		p, err := e.Load(sceneParams)
		if err != nil || p.Title == "" || p.Description == "" {
			t.Fatalf("%s: %v, titled %q", e.Name, err, p.Title)
		}
		p.Pages = nil
		p.Title = "a \"b\"\n'c' \x1b %s"
		data, err := p.Encode()
		if err != nil {
			t.Fatal(err)
		}
		again, err := parse(string(data))
		if diff := cmp.Diff(p, again); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", e.Name, err, diff)
		}
	}
}

func TestVersion1StillOpens(t *testing.T) {
	p, err := presets.Load("testdata/version1.toml", sceneParams)
	if err != nil {
		t.Fatal(err)
	}
	page := p.Pages[0]
	if len(p.Settings) != 17 || p.Settings["step"] != "59.94hz" || p.Lanes[1].Settings["params.speed"] != "900" ||
		page.Answer != 2 || p.Pages[1].Title != "Borrowed" || p.Pages[1].Text == "" || page.Lanes[0].Title != "Fast" || page.Task.Solution["params.collision"] != "swept" {
		t.Errorf("%+v", p)
	}
}

func TestSourceIsTextInAnyEncoding(t *testing.T) {
	path := filepath.Join(t.TempDir(), "p.toml")
	if err := os.WriteFile(path, []byte("\xff\xfe#\x00\xe9\x00\r\x00\n\x00"), 0o644); err != nil {
		t.Fatal(err)
	}
	if text, err := (presets.Entry{Path: path}).Source(); string(text) != "#é\n" {
		t.Errorf("%q, %v", text, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, e := range presets.Builtin() {
		data, _ := e.Source()
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := presets.Parse("p.toml", data, sceneParams)
		if err != nil {
			return
		}
		saved, err := p.Encode()
		if err == nil {
			_, err = presets.Parse("saved.toml", saved, sceneParams)
		}
		if err != nil {
			t.Fatalf("a preset that opens cannot be saved and opened again: %v", err)
		}
	})
}
