package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	// probeObject is what script/main.js gives the Go side to call.
	probeObject = `globalThis[Symbol.for("loopscope.probe")]`
	// handOverLimit is several times what the largest journal takes.
	handOverLimit = 10 * time.Second
	// connectWait is far longer than a page's probe takes to connect, on a busy machine too.
	connectWait = 10 * time.Second
	// lastMoment stands for the frame that the user last went back to, or has paused at since.
	lastMoment = 0
)

// inTurn reloads the page in the background, once any earlier reload has begun.
func (l *Live) inTurn(reload func(tab context.Context)) {
	if l.browser.ctx.Err() != nil {
		return
	}
	l.working.Go(func() {
		l.reloading.Lock()
		defer l.reloading.Unlock()
		reload(l.browser.ctx)
	})
}

// Restart implements source.Launcher, by reloading the page.
func (l *Live) Restart() { l.inTurn(l.reload) }

// reloadBecause has the user told why, once the page is back.
func (l *Live) reloadBecause(why string) {
	l.inTurn(func(tab context.Context) {
		// A load that has not connected yet would be given this reason.
		for began := time.Now(); l.link.Arrivals() == l.arrivalsBefore && time.Since(began) < connectWait && tab.Err() == nil; {
			time.Sleep(loadPoll)
		}
		l.link.Reloading(why)
		l.reload(tab)
	})
}

// prepareReload needs reloading held.
func (l *Live) prepareReload() {
	l.arrivalsBefore = l.link.Arrivals()
	l.performer.stop()
	l.servePatch()
}

func (l *Live) reload(tab context.Context) {
	l.hasGoneBack = false
	l.prepareReload()
	// A page that does not come back shows as gone.
	_ = l.perform(func() error { return call(tab, page.Reload, page.ReloadParams{}) })
}

// reloadFor keeps a page that has gone back at its moment, so that the user sees that with the new code.
func (l *Live) reloadFor(saved []string) {
	l.inTurn(func(tab context.Context) {
		if !l.hasGoneBack || l.goBack(tab, lastMoment) != nil {
			l.link.Reloading(fmt.Sprintf("%s was saved at %s, so the page has reloaded.", strings.TrimPrefix(saved[0], "/"), time.Now().Format(time.TimeOnly)))
			l.reload(tab)
		}
	})
}

// GoBack implements source.Page.
func (l *Live) GoBack(frame int64) {
	l.inTurn(func(tab context.Context) {
		if err := l.goBack(tab, frame); err != nil && tab.Err() == nil {
			l.link.TellError(fmt.Errorf("cannot go back to frame %d: %w", frame, err))
		}
	})
}

// handedOver is what the handOver of script/journal.js returns.
type handedOver struct {
	Frame  int64  `json:"frame"`
	Record string `json:"record"`
}

// goBack takes the page's journal, and reloads the page with that.
func (l *Live) goBack(tab context.Context, wanted int64) error {
	asking, cancel := context.WithTimeout(tab, handOverLimit)
	defer cancel()
	journal, err := chromedp.Run(asking, chromedp.Evaluate[handedOver](fmt.Sprintf("%s.journal.handOver(%d)", probeObject, wanted)))
	switch {
	case err != nil:
		return errors.New("the page does not answer")
	case journal.Record == "":
		return errors.New("the page's record has ended before it. That holds the first 10 minutes after a load, or about 100 MB")
	}
	record, _ := json.Marshal(journal.Record) // A text always encodes.
	source := fmt.Sprintf("if (window === top) %s.replay.begin(%s, %d, %t);", probeObject, record, journal.Frame, wanted == lastMoment)

	opening, cancel := context.WithTimeout(tab, openLimit)
	defer cancel()
	added, err := chromedp.Call(opening, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
	if err != nil {
		return err
	}
	defer func() {
		// This fails only once the tab has gone.
		_ = call(tab, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams(added))
	}()
	l.hasGoneBack = true
	l.prepareReload()
	l.link.Replaying(journal.Frame)
	if err = awaitNewDocument(opening, func() error { return call(opening, page.Reload, page.ReloadParams{}) }); err != nil {
		l.link.Replaying(0)
	}
	return err
}

// awaitNewDocument starts a load, and returns once the tab has the new document.
func awaitNewDocument(tab context.Context, load func() error) error {
	tab, cancel := context.WithTimeout(tab, openLimit)
	defer cancel()
	navigations := chromedp.Events(tab, page.FrameNavigated)
	if err := load(); err != nil {
		return err
	}
	for navigation, err := range navigations {
		if err == nil && navigation.Frame.ParentID == "" {
			return nil
		}
	}
	return errors.New("the page did not load: its server does not answer, or the page asks whether to leave")
}
