package ebitenscope_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

func TestEachPressReachesExactlyOneUpdate(t *testing.T) {
	r := attached(t)
	presses := 0
	for _, c := range []struct {
		step, slow, fps string
		tps             int
	}{
		{"30hz", "1", "0", 30},
		{"60hz", "1", "0", 60},
		{"120hz", "1", "30", 120},
		{"60hz", "3", "0", 60},
		{"120hz", "7", "0", 120}, // No whole TPS gives these last two.
		{"120hz", "0.7", "0", 120},
	} {
		patch := loopcore.Patch{"step": c.step, "slow": c.slow, "fps": c.fps}
		want, err := loopcore.Defaults().Apply(patch)
		must(t, err)
		r.set(patch)
		r.await("the settings", func(h heard) bool { return h.last.Slow == want.Slow && h.watch("tps") == c.tps })
		for range 5 {
			presses++
			r.press("space")
			seen := r.await("the press", func(h heard) bool { return h.watch("presses") >= presses })
			later := r.await("two more updates", func(h heard) bool { return h.last.Tick >= seen.last.Tick+2 })
			if got := later.watch("presses"); got != presses {
				t.Fatalf("%+v: %d presses were seen as %d", c, presses, got)
			}
		}
	}
}

func TestAPressInAPauseReachesOneOfTheUpdatesAfterIt(t *testing.T) {
	r := attached(t)
	r.set(loopcore.Patch{"step": "120hz", "fps": "20"})
	before := r.pause()
	for i, op := range []loopcore.Op{loopcore.StepUpdate, loopcore.StepFrame} {
		r.press("space")
		// The press may still be on its way to the game when the first step runs.
		r.await("the press", func(heard) bool {
			after := r.step(op)
			ran := after.watch("updates") - before.watch("updates")
			if ran != int(after.last.Updates) || (ran == 1) != (op == loopcore.StepUpdate) {
				t.Fatalf("%s ran %d updates, and told of %d", op, ran, after.last.Updates)
			}
			before = after
			return after.watch("presses") > i
		})
	}
	r.press("space")
	r.send(loopcore.Resume)
	seen := r.await("the press", func(h heard) bool { return h.watch("presses") >= 3 })
	later := r.await("two more updates", func(h heard) bool { return h.last.Tick >= seen.last.Tick+2 })
	if got := later.watch("presses"); got != 3 {
		t.Errorf("3 presses were seen as %d", got)
	}
}

func TestAParameterShowsInThePictureOfAPausedGame(t *testing.T) {
	r := attached(t)
	r.await("a zone", func(h heard) bool { return slices.Contains(h.zones, "input") })
	r.pause()
	r.set(loopcore.Patch{"params.red": "255"})
	r.await("a red picture", func(h heard) bool {
		if h.picture == nil {
			return false
		}
		picture, err := jpeg.Decode(bytes.NewReader(h.picture))
		must(t, err)
		if size := picture.Bounds().Size(); size != image.Pt(400, 100) {
			t.Fatalf("a screen of 800 by 200 gave a picture of %v", size)
		}
		red, green, _, _ := picture.At(200, 50).RGBA()
		return red > 0xf000 && green < 0x1000
	})
}

func TestTheGamesOwnTPSIsFollowed(t *testing.T) {
	r := attached(t)
	r.set(loopcore.Patch{"step": "20hz", "slow": "2"})
	r.await("our step", func(h heard) bool { return h.watch("tps") == 20 })
	r.press("t")
	r.await("its step", func(h heard) bool { return h.status.Settings.Step.Rate() == 45 && h.last.Step == 1.0/45 })
	r.press("s")
	r.await("no step", func(h heard) bool {
		return slices.Equal(h.keys, []string{"fps"}) && h.last.Step == 0 && h.last.Updates == 1
	})
	r.server.Close()
	r.press("q")
	r.awaitOutput("tps=-1 ")
}

func TestTheGameGoesOnAsItWasWhenTheInspectorGoes(t *testing.T) {
	r := attached(t)
	r.set(loopcore.Patch{"step": "20hz", "slow": "100", "params.red": "9"})
	r.pause()
	r.press("q")
	r.server.Close()
	r.awaitOutput("tps=60 red=0 width=800")
}

func TestOptionalInterfacesWorkWithAndWithoutAnInspector(t *testing.T) {
	alone := func(t *testing.T, args ...string) *rig {
		r := newRig(t)
		r.start(nil, args...)
		return r
	}
	for name, start := range map[string]func(*testing.T, ...string) *rig{"attached": attached, "alone": alone} {
		t.Run(name, func(t *testing.T) {
			r := start(t, "-optional")
			r.awaitOutput("drew between updates, and drew the final screen")
			r.press("q")
			r.awaitOutput("tps=60 red=0 width=100")
		})
	}
}

func TestAGameRecordsItselfWithPictures(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.lsr")
	r := newRig(t)
	r.start([]string{"LOOPSCOPE_RECORD=" + path})
	r.press("space")
	r.await("a recorded press and picture", func(heard) bool {
		data, err := os.ReadFile(path)
		must(t, err)
		return hasPressAndPicture(data)
	})
}

func hasPressAndPicture(data []byte) bool {
	file, err := recording.Read(bytes.NewReader(data))
	if err != nil {
		return false // It has no frame yet.
	}
	var hasPress, hasPicture bool
	err = file.Each(func(report *loopcore.Report) error {
		hasPress = hasPress || heard{last: *report}.watch("presses") == 1
		hasPicture = hasPicture || len(report.Picture) > 0
		return nil
	})
	return err == nil && hasPress && hasPicture
}

func TestNoOtherPackageCompilesEbitengine(t *testing.T) {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir = "../.."
	list.Env = append(os.Environ(), "CGO_ENABLED=1") // The window cannot be listed without it.
	out, err := list.Output()
	must(t, err)
	var importers []string
	for line := range strings.Lines(string(out)) {
		name, dependencies, _ := strings.Cut(line, " ")
		if strings.Contains(dependencies, "github.com/hajimehoshi/ebiten") {
			importers = append(importers, strings.TrimPrefix(name, "github.com/loopscope/loopscope/"))
		}
	}
	if !slices.Equal(importers, []string{"cmd/examples/ebitengine", "loopcore/ebitenscope"}) {
		t.Errorf("these depend on Ebitengine: %v", importers)
	}
}
