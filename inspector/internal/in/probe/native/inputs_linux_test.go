package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/testdisplay"
)

// inputGame returns its command, and a function that reads its display and what it has been given.
func (b build) inputGame(t *testing.T, args ...string) (command []string, read func() (display, input string)) {
	log := filepath.Join(t.TempDir(), "log")
	return append([]string{b.compile(t, "input_game", "input_game.c", "-lSDL2"), log}, args...), func() (display, input string) {
		data, _ := os.ReadFile(log) // It is not there until the game has started.
		display, input, _ = strings.Cut(string(data), "\n")
		return display, input
	}
}

func (b build) attachWithScript(t *testing.T, text string, command []string) *inspector {
	script, err := probe.ParseScript(text)
	must(t, err)
	library := b.library(t)
	i := attach(t, native.LiveOptions{Command: command, Script: script, Library: func() (string, error) { return library, nil }})
	i.await("the script's end", func() bool { return i.Progress().InputHasEnded })
	return i
}

// playHidden returns the warning of a run that could not be hidden.
func (b build) playHidden(t *testing.T, script probe.Script, command []string) (warning string) {
	player, err := native.NewPlayer(process.Line{Args: command}, b.library(t), 1, probe.DefaultTimeout)
	must(t, err)
	done, warning := player.Hide(t.Context())
	defer done()
	_, err = player.Play(t.Context(), probe.Plan{Script: script, Start: script.End() + time.Second/2, Watch: time.Second / 10, Search: time.Second / 10, Refresh: 60})
	must(t, err)
	return warning
}

func TestAProgramsPlayIsNotedAndPlayedAgainUnseen(t *testing.T) {
	users := testdisplay.Start(t)
	t.Setenv("DISPLAY", users)
	inEachBuild(t, func(t *testing.T, b build) {
		const want = "Ab<! move 30,-10 move -110,-10 click 20,30"
		command, read := b.inputGame(t)
		i := b.attachWithScript(t, "0.1s type Ab<!; 0.5s move 0,0; 0.55s move 30,-10; 0.6s click 20,30", command)
		must(t, i.Progress().InputErr)
		var recorded probe.Recorded
		i.await("the click's end", func() bool {
			recorded = probe.Recorded{}
			for _, frame := range i.frames {
				recorded.Add(&frame)
			}
			return len(recorded.Script) > 0 && recorded.Script[len(recorded.Script)-1].Action == probe.MouseUp
		})
		if first := recorded.Script[0]; first.Key.Code != "ShiftLeft" || first.At < 100*time.Millisecond {
			t.Errorf("the play starts with %+v", first)
		}
		if _, got := read(); got != want {
			t.Errorf("the attached game got %q", got)
		}

		// Moves that fall into one frame of a busy machine are noted as one.
		command, read = b.inputGame(t)
		warning := b.playHidden(t, recorded.Script, command)
		if display, got := read(); !strings.HasPrefix(got, "Ab<!") || !strings.HasSuffix(got, "click 20,30") || display == users || warning != "" {
			t.Errorf("its copy got %q on the display %s, with the warning %q", got, display, warning)
		}
	})
}

func TestMouseLookGetsEachMove(t *testing.T) {
	command, read := plain.inputGame(t, "look")
	// SDL takes the first move only as the pointer's place.
	script, err := probe.ParseScript("0.2s move 1,1; 0.3s move 40,0; 0.4s move 40,0; 0.5s move 40,5; 0.6s move -7,0")
	must(t, err)
	plain.playHidden(t, script, command)
	if _, got := read(); !strings.HasSuffix(got, " move 40,0 move 40,0 move 40,5 move -7,0") {
		t.Errorf("it got %q", got)
	}
}

func TestWithNoXvfbACheckSaysThatItsCopiesAreSeen(t *testing.T) {
	users := testdisplay.Start(t)
	command, read := plain.inputGame(t)
	plain.library(t)
	t.Setenv("DISPLAY", users)
	t.Setenv("PATH", t.TempDir())
	warning := plain.playHidden(t, nil, command)
	if display, _ := read(); display != users || !strings.Contains(warning, "Xvfb is not installed") {
		t.Errorf("it ran on %s, with the warning %q", display, warning)
	}
}

func TestAClickOutsideAnAttachedProgramIsAnError(t *testing.T) {
	t.Setenv("DISPLAY", testdisplay.Start(t))
	command, _ := plain.inputGame(t)
	err := plain.attachWithScript(t, "0.1s click 500,20", command).Progress().InputErr
	if !strings.Contains(fmt.Sprint(err), "the input clicks outside the game's window") {
		t.Errorf("got %v", err)
	}
}
