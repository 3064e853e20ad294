package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// recordOwnGame records 10 s of a game that draws nothing, with 50 Hz steps on 60 Hz frames.
// Each frame goes through edit first.
func recordOwnGame(t *testing.T, blend string, edit func(*loopcore.Report)) string {
	t.Helper()
	settings, err := loopcore.Defaults().Apply(loopcore.Patch{"clock": "modelled", "loop": "fixed", "step": "50hz", "blend": blend})
	must(t, err)
	loop, err := loopcore.New(loopcore.UpdateFunc(func(float64) {}), settings)
	must(t, err)
	path := filepath.Join(t.TempDir(), "game.lsr")
	file, err := os.Create(path)
	must(t, err)
	w := recording.NewWriter(file, "game")
	loop.Trace()
	loop.Observe(edit)
	loop.Observe(w.Add)
	loop.RunUntil(t.Context(), 10*time.Second)
	must(t, w.Close())
	must(t, file.Close())
	return path
}

func unedited(*loopcore.Report) {}

func TestJudderThatIsOnlyAssumedSaysSo(t *testing.T) {
	path := recordOwnGame(t, "interpolate", unedited)
	var got struct {
		Judder    float64 `json:"judder_ms"`
		Assumed   bool    `json:"judder_assumed"`
		Unblended float64 `json:"judder_unblended_ms"`
	}
	must(t, json.Unmarshal(loopscope(t, "report --json", path), &got))
	within(t, "judder with alpha", got.Judder, 0, 1e-5)
	near(t, "judder without", got.Unblended, 5.56)
	if text := string(loopscope(t, "report", path)); !got.Assumed || !strings.Contains(text, "assumed: 0.000 ms if Render uses alpha, 5.5") {
		t.Errorf("%+v\n%s", got, text)
	}
}

func TestJudderThatIsKnownIsNotCalledAssumed(t *testing.T) {
	ownLoop := func(r *loopcore.Report) { r.Flags |= loopcore.OwnLoop }
	for name, out := range map[string][]byte{
		"a scene":                    loopscope(t, usual+"--step 50hz --json"),
		"a loop that does not blend": loopscope(t, "report --json", recordOwnGame(t, "none", unedited)),
		"a game that says it blends": loopscope(t, "report --json", recordOwnGame(t, "interpolate", ownLoop)),
	} {
		if strings.Contains(string(out), "judder_assumed") {
			t.Errorf("%s: %s", name, out)
		}
	}
}

func TestBlendingIsNoProvedCureForDrawingThatWasNotSeen(t *testing.T) {
	own := string(loopscope(t, "report --json", recordOwnGame(t, "none", unedited)))
	if !strings.Contains(own, "fix_assumed") || strings.Contains(own, "goes away") {
		t.Error(own)
	}
	scene := string(loopscope(t, usual+"--step 50hz --blend none --json"))
	if strings.Contains(scene, "fix_assumed") || !strings.Contains(scene, "goes away") {
		t.Error(scene)
	}
}
