package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// mostNavigations limits how often a run may load another page. It allows for a page that opens a menu, which
	// opens the game.
	mostNavigations = 5
	// loadPoll is how often we check whether a document or a script has arrived.
	loadPoll = 5 * time.Millisecond
	// readyWait is how long modelled.ready, in the script, waits for the page to load before it answers.
	readyWait = 250 * time.Millisecond
	// paintedBeforePicture is how long before a picture the probe stops skipping canvas painting. It is long enough
	// to include a level's background, which may be drawn only once.
	paintedBeforePicture = 5 * time.Second
)

// run is one play of the page.
type run struct {
	player   *Player
	tab      context.Context
	plan     probe.Plan
	unplayed probe.Script
	pointer  pointer
	// isStepwise plays one frame per call into the page, instead of many.
	isStepwise bool

	// probeScript puts the probe into each of the tab's documents.
	probeScript page.ScriptIdentifier
	// isRetired is set when the page has been shut down, so that it cannot affect a later run in the same tab.
	isRetired bool

	scripts  *rewriter
	requests *requests
	told     requestCounts // The request counts when the probe was last sent news.

	now         time.Duration // The modelled time that has been played.
	loadedAt    time.Duration // The modelled time at which the current document began.
	navigations int
	watching    bool
	cutShort    bool // The page tried to navigate away while it was being recorded.
	stills      []probe.Still
}

// ask calls a method of script/modelled.js.
func ask[T any](r *run, method string, args ...any) (T, error) {
	encoded, _ := json.Marshal(append([]any{}, args...)) // They are plain data.
	expression := fmt.Sprintf(`globalThis[Symbol.for("loopscope.probe")].modelled.%s(...%s)`, method, encoded)
	return withHangTimeout(r, func(ctx context.Context) (T, error) {
		return chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	})
}

func tell(r *run, method string, args ...any) error {
	_, err := ask[chromedp.Void](r, method, args...)
	return err
}

// withPlaces replaces the location placeholders in a text with file names and lines. It allows for this run's patch
// and hooks, which move the code.
func (r *run) withPlaces(text string) string {
	return fillPlaceholders(text, placeFinder{catalog: r.player.catalog, patch: r.plan.Patch, hasHooks: r.plan.State != nil})
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (r *run) play() (probe.Trace, error) {
	for _, step := range []func() error{r.open, r.awaitDocument, r.checkStatus, r.playLeadIn, r.changeDisplay, r.watch, r.scripts.checkPatched} {
		if err := step(); err != nil {
			return probe.Trace{}, err
		}
	}
	collected, err := ask[collection](r, "collect")
	if err != nil {
		return probe.Trace{}, err
	}
	trace, err := collected.trace(r.plan, r.player.catalog)
	if err == nil && r.plan.State != nil {
		trace.Activity, err = collected.Activity.activity(r.player.catalog, r.scripts.loaded(), probe.SlotAt(r.loadedAt))
	}
	if err != nil {
		return probe.Trace{}, probe.Undecided{Reason: "it may have changed something that the probe relies on, as the probe's report cannot be used: " + err.Error()}
	}
	for _, sentences := range [][]string{trace.Unseen, trace.Hints} {
		for i, sentence := range sentences {
			sentences[i] = r.withPlaces(sentence)
		}
	}
	if trace.State != nil {
		trace.State.Unwatched = append(trace.State.Unwatched, r.scripts.unwatched()...)
	}
	r.requests.addFailedScripts(collected.FailedScripts)
	if r.cutShort {
		trace.Hints = append(trace.Hints, "It tried to load another page while it was watched.")
	}
	trace.Film = r.stills
	if r.plan.WantsPicture {
		trace.Picture = takeSharpPicture(r.tab, r.player.timeout) // A report can do without it.
	}
	return trace, nil
}

func (r *run) open() error {
	p := r.player
	_, err := withHangTimeout(r, func(ctx context.Context) (chromedp.Void, error) {
		c := config{Modelled: true, FirstRefresh: r.plan.FirstRefresh(), TimeoutMS: p.timeout.Milliseconds(), State: stateConfigOf(r.plan), Trial: r.plan.Trial}
		setup := p.setup
		if r.plan.HasOtherSeed {
			setup.Seed++
		}
		var err error
		r.probeScript, err = p.browser.addProbe(ctx, c, setup)
		if err := cmp.Or(err, r.scripts.begin(r.tab)); err != nil {
			return chromedp.Void{}, err
		}
		return chromedp.Void{}, navigate(ctx, p.address)
	})
	if _, isSilent := errors.AsType[probe.Undecided](err); isSilent {
		return probe.Undecided{Reason: fmt.Sprintf("its server gave no answer for %v; if it is only slow, give a longer --timeout", p.timeout)}
	}
	return err
}

// retire shuts the page down so that its tab can be reused. It does nothing if the page navigated or used another
// origin, because such a tab cannot be cleared.
func (r *run) retire() {
	if r.navigations > 0 || r.cutShort || r.requests.hasOtherOrigin(r.player.address) {
		return
	}
	r.isRetired, _ = ask[bool](r, "retire") // A page that does not answer is closed with its tab.
}

// checkStatus keeps a server's error page from being judged as the game.
func (r *run) checkStatus() error {
	status, err := ask[int](r, "status")
	if err == nil && status >= http.StatusBadRequest {
		return probe.Undecided{Reason: fmt.Sprintf("its server answers %d %s", status, http.StatusText(status))}
	}
	return r.tab.Err() // Ignore other errors. They mean that the page navigated, which later steps handle.
}

// playLeadIn plays the start of the run on the reference display, until it is time to switch to the display under
// test.
func (r *run) playLeadIn() error {
	if len(r.plan.Refreshes) > 0 && !r.plan.HasNoLeadIn {
		var times []float64
		for _, at := range r.plan.Refreshes {
			times = append(times, milliseconds(at))
		}
		if err := tell(r, "follow", times); err != nil {
			return err
		}
	}
	if err := r.playUntil(r.plan.Start - probe.Lead); err != nil {
		return err
	}
	r.watching = true
	if err := tell(r, "watch", r.plan.Follow); err != nil {
		return err
	}
	return r.playUntil(r.plan.Start)
}

func (r *run) changeDisplay() error {
	plan := &r.plan
	snapshots := []float64{}
	for _, at := range plan.SnapshotsAt {
		snapshots = append(snapshots, milliseconds(at))
	}
	return tell(r, "change", map[string]any{
		"refresh": plan.Refresh, "cap": plan.Cap, "reseed": plan.Reseed, "snapshotsMs": snapshots,
		"stallMs": milliseconds(plan.Stall), "searchMs": milliseconds(plan.Search), "countMs": milliseconds(cmp.Or(plan.Search, plan.Watch)),
	})
}

func (r *run) watch() error {
	plan := &r.plan
	if plan.WantsFilm {
		var err error
		r.stills, err = r.film()
		return err
	}
	if plan.Follow == nil {
		if err := r.playUntil(plan.Start + plan.Search); err != nil {
			return err
		}
		if found, err := ask[int](r, "seriesFound"); err != nil || found == 0 {
			return err
		}
	}
	return r.playUntil(plan.Start + plan.Stall + plan.Watch)
}

// news tells the probe about network activity, which it cannot see from inside the page.
type news struct {
	// Downloading is set if more bytes of some file have arrived, so it is worth waiting longer.
	Downloading bool `json:"downloading"`
	// NewCode is set if a script has arrived. It may not have run yet.
	NewCode bool `json:"newCode"`
}

func (r *run) takeNews() news {
	before := r.told
	r.told = r.requests.count()
	return news{Downloading: r.told.progress > before.progress, NewCode: r.told.code > before.code}
}

// awaitDocument waits until the document has loaded, has all its scripts, and is not about to navigate.
func (r *run) awaitDocument() error {
	var idle time.Duration
	for idle < r.player.timeout {
		if err := r.awaitCode(); err != nil {
			return err
		}
		latest := r.takeNews()
		state, err := ask[string](r, "ready", latest)
		if _, hangs := errors.AsType[probe.Undecided](err); hangs || r.tab.Err() != nil {
			return err
		}
		switch {
		case state == "ready" && r.requests.count().code == r.told.code:
			return nil
		case state == "ready" || state == "waiting" || latest.Downloading:
			idle = 0 // The probe has its own timeouts for what it waits for.
		case state == "loading":
			idle += readyWait
		default:
			// The document has gone, or is about to.
			time.Sleep(loadPoll)
			idle += loadPoll
		}
	}
	if address, ok := r.requests.awaited(func(*request) bool { return true }); ok {
		return r.loadTimeout(address)
	}
	return probe.Undecided{Reason: "it keeps navigating to other pages"}
}

// awaitCode waits for the scripts, style sheets and documents that are being downloaded. It times out only when no
// data arrives.
func (r *run) awaitCode() error {
	before := r.requests.count()
	for idle := time.Duration(0); r.tab.Err() == nil; idle += loadPoll {
		address, waiting := r.requests.awaited((*request).blocksModelledTime)
		if !waiting {
			return nil
		}
		if latest := r.requests.count(); latest != before {
			before = latest
			idle = 0
		}
		if idle >= r.player.timeout {
			// A page that hangs also stops downloading. So first check for a hang, which is the better explanation.
			return cmp.Or(tell(r, "status"), r.loadTimeout(address))
		}
		time.Sleep(loadPoll)
	}
	return r.tab.Err()
}

func (r *run) loadTimeout(address string) error {
	return probe.Undecided{Reason: fmt.Sprintf("it does not finish loading: nothing of %.200s came for %v; if that is only slow, give a longer --timeout",
		address, r.player.timeout)}
}

// playUntil plays until a time, and sends each scripted input that is due on the way.
func (r *run) playUntil(until time.Duration) error {
	for len(r.unplayed) > 0 && r.unplayed[0].At <= until {
		input := r.unplayed[0]
		r.unplayed = r.unplayed[1:]
		if err := r.advance(input.At, true); err != nil {
			return err
		}
		if err := r.give(input); err != nil {
			return err
		}
	}
	return r.advance(until, false)
}

// progress is what modelled.play returns in the script.
type progress struct {
	PlayedMS float64 `json:"playedMs"`
	Done     bool    `json:"done"`
	Leaving  bool    `json:"leaving"`
	Error    *string `json:"error"`
}

// playSlice makes one call to modelled.play. That plays for a short real time, or for one frame if the run is
// stepwise.
func (r *run) playSlice(until time.Duration, isForInput bool) (progress, error) {
	if err := r.awaitCode(); err != nil {
		return progress{}, err
	}
	paints := (r.plan.WantsPicture || r.plan.WantsFilm) && until >= r.plan.Start-paintedBeforePicture
	p, err := ask[progress](r, "play", map[string]any{
		"untilMs": milliseconds(until - r.loadedAt), "loadedAtMs": milliseconds(r.loadedAt),
		"oneFrame": r.isStepwise, "isForInput": isForInput, "paints": paints, "news": r.takeNews(),
	})
	if err == nil && !p.Leaving && !r.isStepwise && r.requests.count().code > r.told.code {
		err = errLateCode
	}
	return p, err
}

func (r *run) advance(until time.Duration, isForInput bool) error {
	for !r.cutShort {
		p, err := r.playSlice(until, isForInput)
		_, isUndecided := errors.AsType[probe.Undecided](err)
		if isUndecided || errors.Is(err, errLateCode) || r.tab.Err() != nil || err != nil && r.watching {
			return err
		}
		if p.Error != nil {
			return probe.Undecided{Reason: "it throws " + r.withPlaces(*p.Error)}
		}
		r.now = max(r.now, r.loadedAt+time.Duration(p.PlayedMS*1e6))
		// A call into the page fails when the page navigates away.
		leaving := p.Leaving || err != nil
		switch {
		case leaving && r.watching:
			r.cutShort = true
		case leaving:
			if err := r.followNavigation(); err != nil {
				return err
			}
		case p.Done:
			return nil
		}
	}
	return nil
}

func (r *run) followNavigation() error {
	r.navigations++
	if r.navigations > mostNavigations {
		return probe.Undecided{Reason: "it keeps loading another page"}
	}
	r.loadedAt = r.now
	return r.awaitDocument()
}
