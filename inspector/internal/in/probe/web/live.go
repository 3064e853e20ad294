package web

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

const (
	// pictureQuality keeps a picture to about 10 KB.
	pictureQuality = 60
	// pictureWait is the timeout for a screenshot. A hidden tab never paints, so it always times out.
	pictureWait = time.Second
	// settleWait is longer than the interval between a running page's pictures. So it expires only when the page
	// has stopped.
	settleWait = 2 * source.PictureInterval
	// openLimit is how long a server may take to start sending the page.
	openLimit = 30 * time.Second
)

// Live is a page that runs in real time, for "loopscope attach".
type Live struct {
	// Address serves the page with the probe in it, for any browser. It is empty
	// for a page that we do not serve.
	Address string

	server   *server  // It is nil for a page that we do not serve.
	browser  *Browser // It is nil if the user opens the page.
	newNamer func() *namer
	link     source.Link
	patcher  patcher
	sampler  *sampler // It is nil if no stacks are sampled.
	// runNamer is the namer of the current page load. Zones and stack traces share it, so that source maps are read
	// only once.
	runNamer  atomic.Pointer[namer]
	tabClosed atomic.Bool
	crashed   atomic.Bool
	working   sync.WaitGroup

	// reloading is held from the start of a reload until the browser has begun it. It guards the fields below.
	reloading   sync.Mutex
	performer   performer
	hasGoneBack bool
	// arrivalsBefore is how many times a probe had connected when the last reload began.
	arrivalsBefore int
}

func liveConfig(p Page, link source.Link, seed int64) config {
	return config{
		Address: link.Address, Name: p.Name, Seed: foldSeed(seed),
		PictureSize: source.PictureSize, PictureIntervalMS: source.PictureInterval.Milliseconds(),
	}
}

// Serve serves a page with the probe in it, and opens no browser.
func Serve(p Page, link source.Link, seed int64) (*Live, error) {
	c := liveConfig(p, link, seed)
	c.SendsPictures = true
	address, server, err := p.open(c.script())
	if err != nil {
		return nil, err
	}
	l := &Live{server: server, link: link}
	l.patcher.catalogOptions = p.catalogOptions(address)
	l.newNamer = func() *namer {
		n := newNamer(p, address)
		n.mapped.patch = l.patcher.current()
		return n
	}
	link.NamePlaces(func() source.Namer {
		names := l.newNamer()
		l.runNamer.Store(names)
		return names.fillPlaceholders
	})
	if p.IsFile() {
		l.Address = address
	}
	return l, nil
}

// Open serves a page as Serve does, and opens it in a browser of its own.
func Open(ctx context.Context, p Page, link source.Link, o Options) (*Live, error) {
	l, err := Serve(p, link, o.Seed)
	if err != nil {
		return nil, err
	}
	if err := l.openBrowser(ctx, p, link, o); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

func (l *Live) openBrowser(ctx context.Context, p Page, link source.Link, o Options) (err error) {
	if l.browser, err = StartBrowser(ctx, o); err != nil {
		return err
	}
	address := l.Address
	if !p.IsFile() {
		address = p.address.String()
	}
	tab := l.browser.ctx
	opening, cancel := context.WithTimeout(tab, openLimit)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	if err := l.browser.prepareTab(opening, o.Setup); err != nil {
		return err
	}
	c := liveConfig(p, link, o.Seed)
	c.KeepsJournal = o.CanGoBack
	if o.Samples {
		if err := l.startSampling(opening); err != nil {
			link.Tell("Stacks are not sampled, as the browser refuses: " + err.Error() + ". The function behind a stall cannot be named.")
		}
	}
	c.Samples = l.sampler != nil
	if _, err := l.browser.addProbe(opening, c, o.Setup); err != nil {
		return err
	}
	if o.KeepConsole {
		if err := l.followConsole(opening, link); err != nil {
			return err
		}
	}
	detached, err := chromedp.Detached(tab)
	if err != nil {
		return err
	}
	l.followCrashes()
	l.working.Go(func() { l.photograph(link, detached) })
	if o.Reloads && l.server != nil {
		l.working.Go(func() { l.server.watchSaves(tab, l.reloadFor) })
	}
	l.reloading.Lock()
	defer l.reloading.Unlock()
	l.performer.script = o.Script
	err = l.perform(func() error { return navigate(opening, address) })
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the page's server does not answer")
	}
	if err == nil {
		// Focus the page, or the player's first keys go to the address bar. Do not wait, because a page that hangs
		// never answers.
		l.working.Go(func() { _ = call(tab, page.BringToFront, cdp.Empty{}) })
	}
	return err
}

// followCrashes sets l.crashed when the page's process dies, and clears it after a reload.
func (l *Live) followCrashes() {
	crashes := chromedp.Events(l.browser.ctx, inspector.TargetCrashed)
	reloads := chromedp.Events(l.browser.ctx, inspector.TargetReloadedAfterCrash)
	l.working.Go(func() {
		for _, err := range crashes {
			if err == nil {
				l.crashed.Store(true)
			}
		}
	})
	l.working.Go(func() {
		for _, err := range reloads {
			if err == nil {
				l.crashed.Store(false)
			}
		}
	})
}

// photograph takes a picture whenever the inspector asks for one, until the tab closes. It asks every
// source.PictureInterval, and after each step. A picture is at most source.PictureSize px wide and high.
func (l *Live) photograph(link source.Link, detached <-chan struct{}) {
	defer l.tabClosed.Store(true)
	// Retry a failed screenshot, because a paused page does not ask for another. Limit the retries, because they
	// all fail in a hidden tab.
	const mostRetries = 5
	var settled <-chan time.Time
	var retries int
	for {
		select {
		case <-l.browser.ctx.Done():
			return
		case <-detached:
			return
		case <-link.PictureWanted:
			settled = time.After(settleWait)
			retries = 0
		case <-settled:
			// The page has stopped. Take one more picture, because the last one may have been taken before the
			// browser painted the final frame.
		}
		if picture, ok := takePicture(l.browser.ctx, pictureWait, source.PictureSize); ok {
			link.ShowPicture(picture)
		} else if retries < mostRetries {
			retries++
			settled = time.After(settleWait)
		}
	}
}

// State implements source.Launcher.
func (l *Live) State() process.State {
	if l.crashed.Load() {
		return process.State{Exited: true, Failed: true, How: crashReason}
	}
	return process.State{Exited: l.tabClosed.Load(), How: "its browser was closed"}
}

// Close implements source.Launcher.
func (l *Live) Close() {
	if l.sampler != nil && !l.crashed.Load() {
		l.sampler.allocations.finish()
	}
	if l.browser != nil {
		l.browser.Close()
	}
	l.working.Wait()
	l.server.close()
}
