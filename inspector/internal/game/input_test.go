package game_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/loopscope/loopscope/inspector/internal/game"
)

// pageRecording has one click and one press of Space, in 123 frames.
const pageRecording = "../../cli/testdata/released/page.lsr"

// savedForms has a text as editors and shells save it.
func savedForms(t *testing.T, text string) map[string]string {
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	must(t, err)
	return map[string]string{"plain": text, "marked": "\ufeff" + windows, "wide": wide, "latin": strings.ReplaceAll(windows, "é", "\xe9")}
}

func TestAScriptFileReadsAsItsTextHoweverItWasSaved(t *testing.T) {
	want, err := game.ReadInput(t.Context(), "0.5s click #start; 1s type José", "")
	must(t, err)
	forms := savedForms(t, "# Past the title.\n0.5s click #start\n\n1s type José  # A name is needed.\n")
	folder := folderWith(t, forms)
	for name := range forms {
		got, err := game.ReadInput(t.Context(), name, folder)
		must(t, err)
		if diff := cmp.Diff(want.Script, got.Script); diff != "" || len(got.Script) != 11 {
			t.Errorf("%s has %d inputs: %s", name, len(got.Script), diff)
		}
	}
}

func TestAnEmptyInputIsNoInputAndIsNotExplored(t *testing.T) {
	input, err := game.ReadInput(t.Context(), "", t.TempDir())
	if err != nil || input.Script == nil || len(input.Script) > 0 {
		t.Errorf("it gives %#v and %v", input.Script, err)
	}
}

func TestARecordingBringsItsSizeAndItsFrameTimes(t *testing.T) {
	input, err := game.ReadInput(t.Context(), pageRecording, "")
	must(t, err)
	play := game.Play{}.With(input)
	if len(play.Script) < 4 || len(play.Refreshes) < 100 || play.Width == 0 || play.Height == 0 {
		t.Errorf("it has %d inputs and %d frames, at %dx%d", len(play.Script), len(play.Refreshes), play.Width, play.Height)
	}
}

func TestABadInputIsNamedWithItsCause(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"bad.txt":     "# One.\r\n0.5s press Space\r\n1s press Spcae\r\n",
		"empty.txt":   "# Nothing yet.\n",
		"pointer.lsr": "version 1\nsize 12345\n",
		"picture.png": "\x89PNG\r\n\x1a\n\x00\x00\x00\r",
		"huge.txt":    strings.Repeat("1s press Space\n", 10000),
		"plays/a.txt": "",
	})
	for text, want := range map[string]string{
		"bad.txt":             `bad.txt:3: the step "1s press Spcae" names no key`,
		"empty.txt":           "empty.txt: has no step",
		"pointer.lsr":         "pointer.lsr: is not a recording",
		"picture.png":         "picture.png: is not a recording or a script",
		"huge.txt":            "limit of 64 KiB",
		"plays":               "plays: ",
		"level1":              "level1: there is no such file",
		"my first level.play": "my first level.play: there is no such file",
		"1 click test.txt.":   "must start with a time",
		"click test.txt":      "click test.txt: there is no such file",
		"2 players.lsr":       "2 players.lsr: there is no such file",
		"press Space":         "needs a time, an action and its target",
		"1s hold Space":       "has no such action",
	} {
		if _, err := game.ReadInput(t.Context(), text, folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", text, err, want)
		}
	}
}
