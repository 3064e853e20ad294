package web

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/input"
	pageruntime "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/loopcore"
)

var (
	soakLength = flag.Duration("soak", 10*time.Second, "how long BenchmarkAttachedMemory plays the page")
	soakPage   = flag.String("soak-page", "../../../../../cmd/examples/browser", "the folder or HTML file that BenchmarkAttachedMemory plays")
)

const (
	// memorySamples gives one sample in every 30 s of a run of ten minutes.
	memorySamples = 20
	// warmUpSamples are left out. In a run of ten minutes they cover the two
	// minutes in which the track of drawn numbers fills.
	warmUpSamples = 4
	// comparedSamples is how many make "early", and "late". The median of three
	// leaves out one that caught a diagnosis at work.
	comparedSamples = 3
	// keyInterval is the time between Space going down and coming up. It keeps
	// the example's balloon moving, and starts many other games.
	keyInterval = 500 * time.Millisecond

	bytesPerMB = 1e6
)

// memorySample is what was live at one moment, in MB.
type memorySample struct {
	page    float64 // This is the page's JavaScript heap, with its typed arrays.
	ours    float64 // This is the whole Go heap.
	history float64 // This is the part of ours that holds the frames and their pictures.
}

// pageHeapMB collects the page's garbage first.
func (p *livePage) pageHeapMB() float64 {
	p.must(call(p.tab, heapprofiler.CollectGarbage, cdp.Empty{}))
	usage, err := chromedp.Call(p.tab, pageruntime.GetHeapUsage, cdp.Empty{})
	p.must(err)
	return (usage.UsedSize + usage.BackingStorageSize) / bytesPerMB
}

func goHeapMB() float64 {
	// What is in a sync.Pool outlives one collection.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / bytesPerMB
}

// withOwnNames copies a frame's names, as a frame that is read from a game has its own.
func withOwnNames(r loopcore.Report) *loopcore.Report {
	r.Zones = slices.Clone(r.Zones)
	for i := range r.Zones {
		r.Zones[i].Name = strings.Clone(r.Zones[i].Name)
	}
	r.Watches = slices.Clone(r.Watches)
	for i := range r.Watches {
		if r.Watches[i].Name != motion.MovesWatch { // We add this one, and its name is a constant.
			r.Watches[i].Name = strings.Clone(r.Watches[i].Name)
		}
	}
	r.Events = slices.Clone(r.Events)
	for i := range r.Events {
		r.Events[i].Name = strings.Clone(r.Events[i].Name)
	}
	return &r
}

// sampleMemory weighs the history by building a second one of the same frames,
// and seeing how much the heap grows.
func (p *livePage) sampleMemory() memorySample {
	sample := memorySample{page: p.pageHeapMB(), ours: goHeapMB()}
	twin := new(loopcore.History)
	p.eachFrame(func(r *loopcore.Report) { twin.Append(withOwnNames(*r)) })
	sample.history = goHeapMB() - sample.ours
	runtime.KeepAlive(twin)
	return sample
}

// playUntil presses and releases Space, and asks for what the window would show.
func (p *livePage) playUntil(end time.Time) {
	space, err := probe.LookupKey("Space")
	p.must(err)
	for time.Now().Before(end) {
		for _, action := range []probe.Action{probe.KeyDown, probe.KeyUp} {
			p.must(call(p.tab, input.DispatchKeyEvent, keyEvent(probe.Input{Action: action, Key: space})))
			sent := time.Now()
			p.await("the next key", func() bool { return time.Since(sent) >= min(keyInterval, end.Sub(sent)/2) })
		}
		lane := p.Run.Lane()
		position, _ := lane.Now()
		lane.Reading()
		lane.Combs(position)
	}
}

func reportGrowth(b *testing.B, name string, samples []memorySample, part func(memorySample) float64) {
	var sizes []float64
	for _, sample := range samples[warmUpSamples:] {
		sizes = append(sizes, part(sample))
	}
	early := quantile.Median(sizes[:comparedSamples])
	late := quantile.Median(sizes[len(sizes)-comparedSamples:])
	b.ReportMetric(late, name+"-MB")
	b.ReportMetric(late/early, name+"-late/early")
}

// BenchmarkAttachedMemory plays a page with pictures on, and gives late over
// early for the page's heap and for ours. The history is meant to grow until it
// is full, which takes longer than ten minutes, so ours is given both with and
// without it. In a run of under ten minutes, the track of drawn numbers is still
// filling at the early samples, and counts as growth.
// Both heaps should stay flat. They are measured after a collection, and the history is weighed by building a second
// history from the same frames. "make soak" uses our example. To try another game:
//
//	go test -v -run '^$' -bench AttachedMemory -timeout 20m ./inspector/internal/in/probe/web -soak 10m -soak-page "$PWD/mygame"
func BenchmarkAttachedMemory(b *testing.B) {
	p := &livePage{t: b}
	game, err := FindPage(*soakPage)
	p.must(err)
	options := Options{Headless: true, Offline: true, KeepConsole: true, Setup: Setup{Width: 1280, Height: 720}}
	p.start(session.Options{}, func(link source.Link) (source.Launcher, error) {
		live, err := Open(b.Context(), game, link, options)
		if err == nil {
			p.tab = live.browser.ctx
		}
		return live, err
	})
	p.awaitFrames(1)

	var samples []memorySample
	var table strings.Builder
	began := time.Now()
	for n := range memorySamples {
		p.playUntil(began.Add(*soakLength * time.Duration(n+1) / memorySamples))
		sample := p.sampleMemory()
		samples = append(samples, sample)
		fmt.Fprintf(&table, "%4.0f s: page %.2f MB, ours %.2f MB, of which history %.2f MB\n",
			time.Since(began).Seconds(), sample.page, sample.ours, sample.history)
	}
	if testing.Verbose() {
		b.Log("\n" + table.String())
	}

	lane := p.Run.Lane()
	if lane.Pictures == 0 || p.Run.About().Arrivals != 1 || p.Run.About().State != source.Live {
		b.Fatalf("the page did not play one whole run with pictures: %d pictures, %+v", lane.Pictures, p.Run.About())
	}
	reportGrowth(b, "page", samples, func(s memorySample) float64 { return s.page })
	reportGrowth(b, "ours", samples, func(s memorySample) float64 { return s.ours })
	reportGrowth(b, "ours-without-history", samples, func(s memorySample) float64 { return s.ours - s.history })
	b.ReportMetric(float64(p.newest().Index), "frames")
	b.ReportMetric(float64(lane.Pictures), "pictures")
	b.ReportMetric(0, "ns/op")
}

func TestALivePageForgetsTheImagesAndIframesThatItHasDropped(t *testing.T) {
	p := openLivePage(t, "marked.html", session.Options{})
	p.awaitFrames(2)
	before := p.pageHeapMB()
	p.run(`{
		const context = new OffscreenCanvas(1, 1).getContext("2d");
		// An image that has not loaded draws nothing, but the probe sees its address.
		for (let n = 0; n < 10000; n++) {
			context.drawImage(Object.defineProperty(new Image(), "src", { value: "image " + n }), 0, 0);
		}
		globalThis.dropped = [];
		for (let n = 0; n < 3; n++) {
			const frame = document.body.appendChild(document.createElement("iframe"));
			dropped.push(new WeakRef(frame.contentDocument));
			frame.remove();
		}
	}`)
	drawn := p.number("game.frames")
	p.await("two more frames", func() bool { return p.number("game.frames") >= drawn+2 })

	// To keep a channel for each of those images takes about 8 MB.
	const mostGrowthMB = 5
	if growth := p.pageHeapMB() - before; growth > mostGrowthMB {
		t.Errorf("the page's heap grew by %.1f MB", growth)
	}
	// The newest is forgotten only when another iframe comes.
	if kept := p.number("dropped.slice(0, -1).filter((document) => document.deref()).length"); kept != 0 {
		t.Errorf("%v documents are still kept", kept)
	}
}
