package web

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/testneeds"
	"github.com/loopscope/loopscope/loopcore"
)

const engineSource = `export function fill(x) { pen.fillRect(x, 0, 9, 9); }
export function fail() { throw new Error("no ammo"); }`

const gameSource = `class Cloud {
  draw(x) {
    fill(x);
  }
}
function drawHill(x) {
  fill(x);
}
function frame(now) {
  cloud.draw(now / 10);
  drawHill(now / 5);
  requestAnimationFrame(frame);
  if (now > failsAt) fail();
}
requestAnimationFrame(frame);`

// bundlePieces are joined into one minified line. Each comes from a line and a column of the engine or the game.
var bundlePieces = []struct {
	text                 string
	source, line, column int
}{
	{`var failsAt=1e99,n=0,p=document.querySelector("canvas").getContext("2d");function f(x){p.fillRect(x,0,9,9)}`, 0, 1, 0},
	{`function g(){throw new Error("no ammo")}`, 0, 2, 0},
	{`class e{draw(x){`, 1, 1, 0},
	{`f(x)}}`, 1, 3, 4},
	{`function h(x){`, 1, 6, 0},
	{`f(x)}`, 1, 7, 2},
	{`var c=new e;function t(w){n+=1;n+=2;`, 1, 9, 0},
	{`c.draw(w/10);`, 1, 10, 2},
	{`h(w/5);`, 1, 11, 2},
	{`requestAnimationFrame(t);`, 1, 12, 2},
	{`if(w>failsAt)g()}`, 1, 13, 2},
	{`requestAnimationFrame(t);`, 1, 15, 0},
}

// mapNumber spells a number as a source map does: five bits to a letter, with the sign in the lowest bit.
func mapNumber(n int) (text string) {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	bits := n << 1
	if n < 0 {
		bits = -n<<1 | 1
	}
	for ; bits >= 32; bits >>= 5 {
		text += string(letters[bits&31|32])
	}
	return text + string(letters[bits])
}

// bundledGame has the files of a build, whose map gives the game's source a name.
func bundledGame(sourceName, lastScript string) map[string]string {
	var bundle string
	var segments []string
	var last [4]int
	for _, piece := range bundlePieces {
		var segment string
		for i, value := range [4]int{len(bundle), piece.source, piece.line - 1, piece.column} {
			segment += mapNumber(value - last[i])
			last[i] = value
		}
		segments = append(segments, segment)
		bundle += piece.text
	}
	sourceMap, _ := json.Marshal(map[string]any{
		"version": 3, "mappings": strings.Join(segments, ","),
		"sources": []string{"node_modules/engine/engine.js", sourceName}, "sourcesContent": []string{engineSource, gameSource},
	})
	return map[string]string{
		"index.html":    `<canvas></canvas><script src="bundle.js"></script><script>` + lastScript + `</script>`,
		"bundle.js":     bundle + "\n//# sourceMappingURL=bundle.js.map",
		"bundle.js.map": string(sourceMap),
	}
}

func TestACheckNamesWhatABundleDrawsFromItsSource(t *testing.T) {
	trace, err := playPage(t, mustFind(t, folderWith(t, bundledGame("src/game.ts", ""))), atTwiceTheRate, time.Minute)
	var things []string
	for _, s := range trace.Series {
		things = append(things, s.Name+" at "+s.Site.String())
	}
	slices.Sort(things)
	if want := []string{"Cloud at src/game.ts:3", "Hill at src/game.ts:7"}; err != nil || !slices.Equal(things, want) {
		t.Errorf("got %q, %v; want %q", things, err, want)
	}
}

func TestACheckPlacesAnErrorInTheSourceEvenWithHooks(t *testing.T) {
	const place = "Error: no ammo at src/game.ts:13"
	inLoop := mustFind(t, folderWith(t, bundledGame("src/game.ts", "failsAt = 0")))
	withHooks := atTwiceTheRate
	withHooks.State = &probe.StatePlan{}
	for _, plan := range []probe.Plan{atTwiceTheRate, withHooks} {
		if _, err := playPage(t, inLoop, plan, time.Minute); err == nil || !strings.HasSuffix(err.Error(), place) {
			t.Errorf("with hooks %v: got %v", plan.State != nil, err)
		}
	}
	atStart := mustFind(t, folderWith(t, bundledGame("src/game.ts", "t(Infinity)")))
	if trace, err := playPage(t, atStart, atTwiceTheRate, time.Minute); !slices.Contains(trace.Unseen, "It throws "+place+".") {
		t.Errorf("got %q, %v", trace.Unseen, err)
	}
}

func TestALivePageNamesItsSourcesAndReadsNewMapsAfterAReload(t *testing.T) {
	for _, way := range []string{"folder", "address", "own browser"} {
		t.Run(way, func(t *testing.T) {
			testneeds.Browser(t)
			folder := folderWith(t, bundledGame("src/game.ts", ""))
			page := mustFind(t, folder)
			if way == "address" {
				server := httptest.NewServer(http.FileServer(http.Dir(folder)))
				t.Cleanup(server.Close)
				page = mustFind(t, server.URL)
			}
			p := &livePage{t: t}
			var live *Live
			p.start(session.Options{}, func(link source.Link) (_ source.Launcher, err error) {
				if way == "own browser" {
					live, err = Serve(page, link, 1)
					return live, err
				}
				options := liveOptions
				options.KeepConsole = true
				live, err = Open(t.Context(), page, link, options)
				return live, err
			})
			if way == "own browser" {
				p.browse(strings.Replace(live.Address, "127.0.0.1", "localhost", 1))
			} else {
				p.tab = live.browser.ctx
			}
			p.awaitNames("src/game.ts")
			p.must(os.WriteFile(filepath.Join(folder, "bundle.js.map"), []byte(bundledGame("src/renamed.ts", "")["bundle.js.map"]), 0o644))
			p.run("location.reload()")
			p.awaitNames("src/renamed.ts")

			p.run("failsAt = 0")
			p.await("the error", func() bool { return p.attached.Progress().Error != "" })
			if text := p.attached.Progress().Error; text != "the page throws Error: no ammo at src/renamed.ts:13" {
				t.Errorf("the error is %q", text)
			}
			if way != "own browser" {
				p.await("the console's stack", func() bool {
					return strings.Contains(strings.Join(p.Run.Lane().Output, "\n"), "(src/renamed.ts:13:3)")
				})
			}
		})
	}
}

// awaitNames needs a bundledGame.
func (p *livePage) awaitNames(file string) {
	p.t.Helper()
	p.await("a zone in "+file, func() bool {
		return slices.ContainsFunc(p.newest().Zones, func(z loopcore.Zone) bool { return z.Name == "frame ("+file+")" })
	})
	p.await("a series in "+file, func() bool {
		at, _ := p.Run.Lane().Now()
		combs := p.Run.Lane().Combs(at)
		return len(combs) > 0 && (strings.HasPrefix(combs[0].Name, file+":3") || strings.HasPrefix(combs[0].Name, file+":7"))
	})
}

func TestASlowMapHoldsNoNameBack(t *testing.T) {
	files := bundledGame("src/game.ts", "")
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		<-release
		_, _ = w.Write([]byte(files[r.URL.Path[1:]]))
	}))
	defer server.Close()
	names := newNamer(mustFind(t, server.URL), server.URL)
	calls, _ := json.Marshal([]stackCall{{URL: server.URL + "/bundle.js", Line: 1, Column: strings.Index(files["bundle.js"], "f(x)}}") + 1}})
	text := "at \x02{\"calls\":" + string(calls) + "}\x03"
	// The second call does not wait at all, as the first one's map is still on its way.
	for _, wait := range []time.Duration{time.Millisecond, time.Hour} {
		names.wait = wait
		if named, isFinal := names.fillPlaceholders(text); named != "at bundle.js:1" || isFinal {
			t.Errorf("before the map came: got %q, %v", named, isFinal)
		}
	}
	close(release)
	names.busy <- struct{}{}
	<-names.busy
	if named, isFinal := names.fillPlaceholders(text); named != "at src/game.ts:3" || !isFinal {
		t.Errorf("after the map came: got %q, %v", named, isFinal)
	}
}

func TestReadingAScriptForItsMapDoesNotCountAsThePageLoadingIt(t *testing.T) {
	s := serverOf(t, folderWith(t, bundledGame("src/game.ts", "")), "")
	if _, err := fetchText(s.origin + "/bundle.js"); err != nil || len(s.served.all()) > 0 {
		t.Errorf("these are watched: %v; %v", s.served.all(), err)
	}
}
