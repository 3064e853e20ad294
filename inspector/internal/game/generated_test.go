package game_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/judge/check"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

var (
	pages = flag.Int("pages", 4, "how many generated pages to check")
	// The four from this seed have few boxes, so they are quick.
	firstSeed = flag.Uint64("first", 218, "the seed of the first generated page")
)

// form is how one page is put together from testdata/parts.
type form struct {
	Loop      string `json:"loop"`
	Painter   string `json:"painter"`
	Loader    string `json:"loader"`
	Path      string `json:"path"`
	Extra     string `json:"extra"`
	Count     int    `json:"count"`
	Speed     int    `json:"speed"`
	MoveAlike bool   `json:"moveAlike"`
	// Fault is empty for a page that is right.
	Fault     string `json:"fault"`
	FaultyBox int    `json:"faultyBox"`
	InIframe  bool   `json:"inIframe"`
}

var (
	canvasPainters  = []string{"fillRect", "wholePixels", "fillText", "arc", "translate", "sprite", "backBuffer", "uniform", "vertexBuffer"}
	elementPainters = []string{"pathText", "left", "pooled", "variables", "shadow", "rules", "innerHTML", "svgCircle", "svgBaseVal", "svgPath"}
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func formOf(seed uint64) form {
	random := rand.New(rand.NewPCG(seed, 0))
	f := form{
		Loop: pick(random, "timestamp", "fixed50", "fixed120", "meanOf10", "meanOf60", "date", "interval", "timeout",
			"timeoutThenFrame", "postTask", "awaited", "message", "bound", "closures"),
		Painter: pick(random, slices.Concat(canvasPainters, elementPainters)...),
		Loader: pick(random, "nothing", "load", "timer", "fetch", "module", "lateModule", "wasm", "cache", "stream",
			"request", "lateScript", "image", "database"),
		Path:      pick(random, "straight", "wrapping", "bouncing", "circling"),
		Extra:     pick(random, "none", "none", "none", "shots", "sparks", "rain"),
		Count:     pick(random, 1, 2, 2, 5, 5, 30, 30, 310, 2500),
		Speed:     pick(random, 25, 60, 130),
		MoveAlike: random.IntN(3) == 0,
		InIframe:  random.IntN(10) == 0,
	}
	// No real page moves thousands of elements in each frame.
	if slices.Contains(elementPainters, f.Painter) {
		f.Count = min(f.Count, 310)
	}
	if random.IntN(2) == 0 {
		f.Fault = pick(random, "steady", "steady", "steady", "hopping", "jittery", "late", "halting")
		f.FaultyBox = pick(random, 0, f.Count-1, random.IntN(f.Count))
	}
	return f
}

// write makes the page in a new folder.
func (f form) write(t *testing.T) string {
	settings, err := json.Marshal(f)
	must(t, err)
	page := `<!doctype html><body><script src="loops.js"></script><script src="painters.js"></script>` +
		`<script src="loaders.js"></script><script src="scene.js"></script><script>play(` + string(settings) + `)</script>`
	files := map[string]string{"index.html": page}
	if f.InIframe {
		files = map[string]string{"index.html": `<!doctype html><iframe src="game.html"></iframe>`, "game.html": page}
	}
	folder := folderWith(t, files)
	must(t, os.CopyFS(folder, os.DirFS(filepath.Join("testdata", "parts"))))
	return folder
}

// "make trials" checks 300 pages.
// A seed builds each page from one of 14 loops, 19 ways to draw and 13 ways to load, with 1 to 2,500 moving things.
// About half of the pages have one thing that is tied to the frame rate. The manual's figures are from seeds
// 4001 to 4300, judged only by what they draw, and from seeds 6001 to 6040, with their state watched too.
func TestGeneratedPagesGetNoFalsePassAndNoFalseAlarm(t *testing.T) {
	testneeds.Browser(t)
	t.Parallel()
	var mu sync.Mutex
	counts := map[string]int{}
	unknown := 0
	t.Run("seed", func(t *testing.T) {
		for seed := *firstSeed; seed < *firstSeed+uint64(*pages); seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				f := formOf(seed)
				r := checkPage(t, f.write(t), game.DefaultPlay())
				isFaulty := f.Fault != ""
				switch {
				case r.Verdict == check.Unknown:
					t.Logf("unknown: %+v\n%s", f, r.Reason)
				case isFaulty == (r.Verdict == check.Same):
					t.Errorf("%s: %+v\n%s\n%q", r.Verdict, f, r.Summary, r.Warnings)
				}
				mu.Lock()
				defer mu.Unlock()
				counts[fmt.Sprintf("faulty=%v %s", isFaulty, r.Verdict)]++
				if r.Verdict == check.Unknown {
					unknown++
				}
			})
		}
	})
	t.Log(counts)
	if mostUnknown := *pages / 20; unknown > mostUnknown {
		t.Errorf("%d of %d are unknown, which is over 5%%", unknown, *pages)
	}
}
