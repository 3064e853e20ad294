package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

// hitchesSince judges the frames from a position on.
func (p *livePage) hitchesSince(from int64) []findings.Finding {
	var analyzer findings.Analyzer
	history := &p.Run.Lane().History
	for _, end := history.Bounds(); from < end; from++ {
		analyzer.Add(new(history.Report(from)))
	}
	return slices.DeleteFunc(analyzer.Findings(), func(f findings.Finding) bool { return f.ID != findings.Hitch })
}

// plant has the page stall for some causes, until each has a finding that starts with its text, after the time.
func (p *livePage) plant(between func(), wanted map[string]string) (from int64) {
	p.t.Helper()
	_, from = p.Run.Lane().History.Bounds()
	causes := []string{}
	for cause := range wanted {
		if cause != "" {
			causes = append(causes, cause)
		}
	}
	list, _ := json.Marshal(causes)
	p.run("window.causes = " + string(list))
	var found []findings.Finding
	defer func() {
		for _, f := range found {
			p.t.Log(f.Evidence, f.Cause)
		}
	}()
	judged := from
	p.await(fmt.Sprint(wanted), func() bool {
		_, end := p.Run.Lane().History.Bounds()
		if end < judged+6 {
			return false
		}
		judged = end
		between()
		found = p.hitchesSince(from)
		for _, text := range wanted {
			if !slices.ContainsFunc(found, func(f findings.Finding) bool { return strings.Contains(f.Evidence+f.Cause, text) }) {
				return false
			}
		}
		return true
	})
	return from
}

func placeOf(t *testing.T, function string) string {
	source, err := os.ReadFile("testdata/attach/stalls/game.js")
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(source), "function "+function)
	return fmt.Sprint("game.js:", strings.Count(before, "\n")+1)
}

// stopPage keeps each of the browser's renderers from the CPU for a moment.
func (p *livePage) stopPage() {
	processes, err := chromedp.CallBrowser(p.tab, systeminfo.GetProcessInfo, cdp.Empty{})
	p.must(err)
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT} {
		for _, process := range processes.ProcessInfo {
			if process.Type == "renderer" {
				_ = syscall.Kill(int(process.ID), signal) // A spare one may have ended.
			}
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func TestEachCauseOfAPagesStallIsNamed(t *testing.T) {
	t.Parallel()
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		time.Sleep(150 * time.Millisecond)
	}))
	t.Cleanup(slow.Close)
	p := openLivePage(t, "stalls", session.Options{})
	p.await("the game", func() bool { return p.number("frameCount") > 10 })
	p.run(fmt.Sprintf("window.slowAddress = %q", slow.URL))
	in := func(activities map[string]string) map[string]string {
		for function, activity := range activities {
			activities[function] = fmt.Sprintf("ms %s in `%s`, %s.", activity, function, placeOf(t, function))
		}
		return activities
	}
	nothing := func() {}
	p.plant(nothing, in(map[string]string{"rebuildNavmesh": "computing", "autosave": "reading or writing a file", "askServer": "waiting for a synchronous request"}))
	p.plant(nothing, in(map[string]string{"newMaterial": "compiling a shader", "newTexture": "uploading a texture"}))
	p.plant(p.stopPage, map[string]string{"": "the machine's fault"})

	from := p.plant(nothing, map[string]string{"spawnParticles": "ms collecting garbage"})
	p.Run.SetBreakpoints(loopcore.Breakpoints{Slower: 30 * time.Millisecond})
	status := &p.Run.Lane().Status
	want := "spawnParticles (" + placeOf(t, "spawnParticles") + ") allocates"
	var stoppedAt, lastStop int64
	p.await("a pause that tells what allocates most", func() bool {
		_, _ = fmt.Sscanf(status.Reason, "Breakpoint: frame %d took", &stoppedAt)
		if stoppedAt == lastStop || p.newest().Index < stoppedAt {
			return false
		}
		lastStop = stoppedAt
		hasStacks := false
		p.eachFrame(func(r *loopcore.Report) {
			if profile, _ := stacks.Decode(r.Stacks); r.Index == stoppedAt && len(profile.Samples) > 0 {
				hasStacks = true
			}
		})
		p.Run.Send(loopcore.Resume)
		return hasStacks && slices.ContainsFunc(p.hitchesSince(from), func(f findings.Finding) bool { return strings.Contains(f.Cause, want) })
	})
}

// BenchmarkSampling plays a healthy page whose frames are mostly work.
// It plays seven times with sampling and seven times without, in turn. The targets are at most 3% more work in a frame, and no more stalls.
func BenchmarkSampling(b *testing.B) {
	const frames = 300
	const busyPage = `window.works = []; window.engine.start(() => {
		const began = performance.now();
		for (let i = 0; i < 25; i++) { window.engine.search(); }
		window.works.push(performance.now() - began);
	})`
	play := func(samples bool) (workMS, stalls float64) {
		liveOptions.Samples = samples
		p := openLivePage(b, "stalls", session.Options{})
		defer func() { p.must(p.closeInspector()) }()
		p.await("the game", func() bool { return p.newest().Index > 60 })
		p.run(busyPage)
		from := p.newest().Index + 30
		p.await("the frames", func() bool { return p.newest().Index > from+frames })
		for _, f := range p.hitchesSince(from) {
			stalls += float64(len(f.Stalls))
		}
		// The page's clock moves in steps of 0.1 ms, so the mean of the middle half is finer than the median.
		return p.number("works.sort((a, b) => a - b).slice(works.length / 4, -works.length / 4).reduce((sum, ms, _, all) => sum + ms / all.length, 0)"), stalls
	}
	const rounds = 7
	for b.Loop() {
		var ratios []float64
		var allWithout, allWith float64
		for range rounds {
			workWithout, without := play(false)
			workWith, with := play(true)
			ratios = append(ratios, workWith/workWithout)
			allWithout += without
			allWith += with
		}
		b.ReportMetric(quantile.Median(ratios), "busy-frame-x-unsampled")
		b.ReportMetric(allWithout, "stalls-unsampled")
		b.ReportMetric(allWith, "stalls-sampled")
	}
}
