package web

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// hangLimit is how long one call into a page may take. The probe answers
	// several times a second, and waits at most 3 s for what is loading.
	hangLimit = 15 * time.Second
	// A run may take runLimit, and slowestPlay times the game's time besides.
	runLimit    = time.Minute
	slowestPlay = 5
	// mostNavigations allows for a page that leads to a menu and then to the game.
	mostNavigations = 5
	// navigationPoll is how often we look whether the next document has come.
	navigationPoll = 20 * time.Millisecond
)

// Player plays a page on modelled displays. Each run has a browser context of
// its own, so that nothing which one run saves changes the next.
type Player struct {
	browser *Browser
	address string
	server  *server
}

// NewPlayer serves the page until Close.
func NewPlayer(b *Browser, p Page) (*Player, error) {
	if b.options.Isolate && !p.IsFile() {
		return nil, errors.New("--isolate keeps a page to its folder, so it takes no address")
	}
	address, server, err := p.open("")
	return &Player{browser: b, address: address, server: server}, err
}

// Close stops serving the page.
func (p *Player) Close() { p.server.close() }

func (p *Player) newTab() (tab context.Context, closeTab func(), err error) {
	var options []chromedp.CreateBrowserContextOption
	if p.browser.options.Isolate {
		options = append(options, throughOwnServer(p.address))
	}
	tab, closeTab = chromedp.NewContext(p.browser.ctx, chromedp.WithNewBrowserContext(options...), chromedp.WithRuntimeDisabled())
	err = chromedp.Do(tab)
	if err == nil && p.browser.options.Isolate {
		err = refuseDownloads(tab)
	}
	return tab, closeTab, err
}

// Play implements probe.Player.
func (p *Player) Play(ctx context.Context, plan probe.Plan) (probe.Trace, error) {
	tab, closeTab, err := p.newTab()
	defer closeTab()
	if err != nil {
		return probe.Trace{}, fmt.Errorf("the browser opens no tab: %w", err)
	}
	limit := runLimit + slowestPlay*(plan.Start+plan.Watch)
	limited, cancel := context.WithTimeout(tab, limit)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()

	r := &run{tab: limited, plan: plan, unplayed: plan.Script}
	trace, err := r.play(p.browser, p.address)
	_, isUndecided := errors.AsType[probe.Undecided](err)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case err == nil || isUndecided:
	case p.browser.ctx.Err() != nil:
		err = errors.New("the browser has ended")
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		err = probe.Undecided{Reason: fmt.Sprintf("it is too slow to play here: one run took over %.0f s", limit.Seconds())}
	default:
		err = probe.Undecided{Reason: err.Error()}
	}
	return trace, err
}

// run is one play of the page.
type run struct {
	tab      context.Context
	plan     probe.Plan
	unplayed probe.Script
	pointer  pointer

	now         time.Duration // So much has been played.
	loadedAt    time.Duration // The present document began then.
	navigations int
	watching    bool
	cutShort    bool // The page tried to leave while it was watched.
}

// ask calls a method of script/modelled.js.
func ask[T any](r *run, method string, args ...any) (T, error) {
	encoded, _ := json.Marshal(append([]any{}, args...)) // They are plain data.
	expression := fmt.Sprintf(`globalThis[Symbol.for("loopscope.probe")].modelled.%s(...%s)`, method, encoded)
	return withinHangLimit(r, func(ctx context.Context) (T, error) {
		return chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	})
}

func withinHangLimit[T any](r *run, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(r.tab, hangLimit)
	defer cancel()
	result, err := work(ctx)
	if err != nil && ctx.Err() != nil && r.tab.Err() == nil {
		err = probe.Undecided{Reason: fmt.Sprintf("it hangs: it gave no answer for %.0f s, after %.1f s of play", hangLimit.Seconds(), r.now.Seconds())}
	}
	return result, err
}

func tell(r *run, method string, args ...any) error {
	_, err := ask[chromedp.Void](r, method, args...)
	return err
}

func (r *run) play(b *Browser, address string) (probe.Trace, error) {
	_, err := withinHangLimit(r, func(ctx context.Context) (chromedp.Void, error) {
		if err := b.prepareTab(ctx, config{Modelled: true}); err != nil {
			return chromedp.Void{}, err
		}
		return chromedp.Void{}, navigate(ctx, address)
	})
	plan := &r.plan
	change := map[string]any{
		"refresh": plan.Refresh, "cap": plan.Cap, "reseed": plan.Reseed,
		"stallMs": plan.Stall.Seconds() * 1000, "searchMs": plan.Search.Seconds() * 1000,
		"countMs": cmp.Or(plan.Search, plan.Watch).Seconds() * 1000,
	}
	for _, step := range []func() error{
		r.awaitDocument,
		r.checkStatus,
		func() error { return r.playUntil(plan.Start - probe.Lead) },
		func() error {
			r.watching = true
			return tell(r, "watch", plan.Follow)
		},
		func() error { return r.playUntil(plan.Start) },
		func() error { return tell(r, "change", change) },
		r.watch,
	} {
		if err == nil {
			err = step()
		}
	}
	if err != nil {
		return probe.Trace{}, err
	}
	collected, err := ask[collection](r, "collect")
	if err != nil {
		return probe.Trace{}, err
	}
	trace, err := collected.trace(r.plan, r.cutShort)
	if err != nil {
		return probe.Trace{}, probe.Undecided{Reason: "it may have changed something that the probe relies on, as the probe's report cannot be used: " + err.Error()}
	}
	if plan.WantsPicture {
		trace.Picture, _ = takePicture(r.tab, hangLimit) // A report can do without it.
	}
	return trace, nil
}

func (r *run) watch() error {
	plan := &r.plan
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

// checkStatus keeps a server's error page from being judged as the game.
func (r *run) checkStatus() error {
	status, err := ask[int](r, "status")
	if err == nil && status >= http.StatusBadRequest {
		return probe.Undecided{Reason: fmt.Sprintf("its server answers %d %s", status, http.StatusText(status))}
	}
	return r.tab.Err() // Any other failure is a document that went, which the play follows.
}

// awaitDocument waits for a document that has loaded, and means to stay.
func (r *run) awaitDocument() error {
	deadline := time.Now().Add(hangLimit)
	for {
		ready, err := ask[bool](r, "ready")
		if _, hangs := errors.AsType[probe.Undecided](err); ready || hangs || r.tab.Err() != nil {
			return err
		}
		if time.Now().After(deadline) {
			return probe.Undecided{Reason: "it never settles on one page"}
		}
		time.Sleep(navigationPoll)
	}
}

// playUntil plays to a time, and gives the input on the way.
func (r *run) playUntil(until time.Duration) error {
	for len(r.unplayed) > 0 && r.unplayed[0].At <= until {
		input := r.unplayed[0]
		r.unplayed = r.unplayed[1:]
		if err := r.advance(input.At); err != nil {
			return err
		}
		if err := r.give(input); err != nil {
			return err
		}
	}
	return r.advance(until)
}

func (r *run) advance(until time.Duration) error {
	type progress struct {
		PlayedMS float64 `json:"playedMs"`
		Done     bool    `json:"done"`
		Leaving  bool    `json:"leaving"`
		Error    *string `json:"error"`
	}
	for !r.cutShort {
		p, err := ask[progress](r, "play", (until-r.loadedAt).Seconds()*1000)
		_, hangs := errors.AsType[probe.Undecided](err)
		if hangs || r.tab.Err() != nil || err != nil && r.watching {
			return err
		}
		if p.Error != nil {
			return probe.Undecided{Reason: "it throws " + *p.Error}
		}
		r.now = max(r.now, r.loadedAt+time.Duration(p.PlayedMS*1e6))
		// A call fails when its document goes.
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

// collection is what the script's collect returns.
type collection struct {
	Times  []float64 `json:"times"`
	Drawn  []bool    `json:"drawn"`
	Series []struct {
		Key    string `json:"key"`
		Index  int    `json:"index"`
		Name   string `json:"name"`
		Caller string `json:"caller"`
		File   string `json:"file"`
		Line   string `json:"line"`
	} `json:"series"`
	Values        []byte         `json:"values"` // These are 32-bit floats, one series after another.
	UsesWorker    bool           `json:"usesWorker"`
	ForeignFrames int            `json:"foreignFrames"`
	AddedCalls    map[string]int `json:"addedCalls"`
	AnimatesByCSS bool           `json:"animatesByCSS"`
	OtherError    *string        `json:"otherError"`
}

func (c *collection) trace(plan probe.Plan, cutShort bool) (probe.Trace, error) {
	if err := probe.CheckSize(len(c.Times), len(c.Series)); err != nil {
		return probe.Trace{}, err
	}
	t := probe.Trace{Times: c.Times, Drawn: c.Drawn, AddedCalls: c.AddedCalls}
	const floatBytes = 4
	if len(c.Values) != floatBytes*len(c.Times)*len(c.Series) {
		return probe.Trace{}, errors.New("its values do not match its refreshes and its drawn numbers")
	}
	for n, heard := range c.Series {
		s := probe.Series{SeriesID: probe.SeriesID{Key: heard.Key, Index: heard.Index}, Name: heard.Name}
		if heard.File != "" {
			s.Where = heard.File + ":" + heard.Line
		}
		if s.Name == "" {
			s.Name = thingDrawnBy(heard.Caller)
		}
		for i := range c.Times {
			bits := binary.LittleEndian.Uint32(c.Values[floatBytes*(n*len(c.Times)+i):])
			s.Values = append(s.Values, float64(math.Float32frombits(bits)))
		}
		t.Series = append(t.Series, s)
	}
	if c.UsesWorker {
		t.Untimed = errors.New("it keeps time or draws in a worker, whose clocks cannot be modelled")
	}
	if c.OtherError != nil {
		t.Hints = append(t.Hints, "It throws "+strings.TrimSuffix(*c.OtherError, ".")+".")
	}
	if c.ForeignFrames > 0 {
		t.Hints = append(t.Hints, "It has an iframe from another site, which is not seen; check that iframe's address.")
	}
	if c.AnimatesByCSS {
		t.Hints = append(t.Hints, "It has CSS animations, which keep their speed on any display, and are not judged.")
	}
	if cutShort {
		t.Hints = append(t.Hints, "It tried to load another page while it was watched.")
	}
	return t, t.Check(plan)
}

// drawingName matches drawCloud and draw_cloud, but not drawing.
var drawingName = regexp.MustCompile(`^(?:draw|render|paint)([A-Z_]\w*)$`)

// vagueNames follow "draw" or "render" in a function's name, but name no thing.
var vagueNames = []string{"All", "Default", "Frame", "Game", "Image", "Loop", "Rect", "Scene"}

// thingDrawnBy takes a name from a function's: "Cloud.draw" and "drawCloud" both
// draw Cloud. It is empty where the function's name tells nothing.
func thingDrawnBy(caller string) string {
	caller, _, _ = strings.Cut(caller, " [as ")
	owner, method, isMethod := strings.Cut(caller, ".")
	// A minifier's names are shorter than any word that a person would choose.
	const shortestName = 3
	if isMethod && owner != "Object" && owner != "Window" && len(owner) >= shortestName && !strings.Contains(owner, "<") {
		return owner
	}
	if isMethod {
		caller = method
	}
	if match := drawingName.FindStringSubmatch(caller); match != nil {
		thing := strings.TrimPrefix(match[1], "_")
		if len(thing) >= shortestName && !slices.Contains(vagueNames, thing) {
			return thing
		}
	}
	return ""
}
