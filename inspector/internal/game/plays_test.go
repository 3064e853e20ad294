package game_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
)

func TestExploringFindsTheFaultBehindATitleAndAScriptThatRepeatsIt(t *testing.T) {
	found, folder := checkScript(t, "plays/behind-a-title.js", "", game.DefaultPlay())
	if *found.Covered.Ran != 2 || *found.Covered.Of != 2 || found.Covered.MayMissPlay {
		t.Errorf("it covered %+v", found.Covered)
	}
	play := playWith(t, found.TriedInput, false)
	play.Until = time.Duration(found.TriedUntilS * float64(time.Second))
	play.Displays = []float64{30, 144}
	again := checkPage(t, folder, play)
	if again.Summary != found.Summary || !slices.Equal(again.Stretches, found.Stretches) {
		t.Errorf("%q gives %s %v, and exploring gave %s %v", found.TriedInput, again.Summary, again.Stretches, found.Summary, found.Stretches)
	}
}

func TestAPassOfOnlyTheTitleSaysSo(t *testing.T) {
	t.Parallel()
	play := playWith(t, "0.2s click 300,200", false)
	play.Displays = []float64{144}
	play.WantsPicture = true
	r := checkPage(t, folderOfScript(t, "plays/behind-a-title.js", ""), play)
	if r.Verdict != check.Same || !r.Covered.MayMissPlay || !strings.HasPrefix(r.Summary, "Play may not have been reached") || r.Picture == nil {
		t.Errorf("%s, with a picture of %d bytes: %s", r.Verdict, len(r.Picture), r.Summary)
	}
	if want := "It was judged from 0 to 3.5 s. It ran 1 of the 2 lines that can change the game. game.js:20 never took effect, and is not judged."; r.Covered.Text != want {
		t.Errorf("it says %q", r.Covered.Text)
	}
}

func doorAt(frames int) string {
	return fmt.Sprintf("<script>window.framesToDoor = %d</script>", frames)
}

func TestALongPlayIsJudgedThoughItsRunsDriftApart(t *testing.T) {
	r, folder := checkScript(t, "plays/second-level.js", doorAt(7*60), playWith(t, "7s press Space", true))
	if len(r.Stretches) != 2 || r.Stretches[1].StartS != 7.25 || r.Stretches[1].Verdict != check.Partly {
		t.Errorf("the stretches are %+v", r.Stretches)
	}
	applyProvedPatch(t, folder, r)
}

func TestARecordedPlayFollowsItsOwnFrames(t *testing.T) {
	const rate = 100
	play := playWith(t, "2s press Space", false)
	for frame := range 6 * rate {
		play.Refreshes = append(play.Refreshes, time.Duration(frame+1)*time.Second/rate)
	}
	play.From = 2500 * time.Millisecond
	play.Until = 6 * time.Second
	r, _ := checkScript(t, "plays/second-level.js", doorAt(2*rate), play)
	if r.Verdict != check.Partly || !strings.HasPrefix(r.Covered.Text, "It was judged from 2.5 to 6 s.") {
		t.Errorf("%s: %s", r.Verdict, r.Covered.Text)
	}
}

func TestAFileThatChangesBeforeItsProofGetsNoPatch(t *testing.T) {
	t.Parallel()
	folder := folderOfScript(t, "lines/tied-throughout.js", "")
	play := playWith(t, "", true)
	play.Displays = []float64{144}
	play.BeforePatch = func(summary.Check) {
		right, err := os.ReadFile("testdata/lines/right.js")
		must(t, errors.Join(err, os.WriteFile(filepath.Join(folder, "game.js"), right, 0o600)))
	}
	if patch := checkPage(t, folder, play).Patch; patch.Diff != "" || !strings.Contains(patch.Text, "game.js has changed") {
		t.Errorf("the patch is %+v", patch)
	}
}
