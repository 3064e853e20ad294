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
	// probeObject is the JavaScript expression for the object that script/main.js exposes to Go.
	probeObject = `globalThis[Symbol.for("loopscope.probe")]`
	// handOverLimit is the timeout for fetching a journal. It is several times what the largest journal takes.
	handOverLimit = 10 * time.Second
	// connectWait is far longer than a page's probe takes to connect, on a busy machine too.
	connectWait = 10 * time.Second
	// lastMoment is a special frame number. It means the frame that the user last went back to, or a later frame
	// where they paused.
	lastMoment = 0
)

// queueReload runs a reload in the background. It first waits until any earlier reload has begun.
func (l *Live) queueReload(reload func(tab context.Context)) {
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
func (l *Live) Restart() { l.queueReload(l.reload) }

// reloadBecause reloads the page, and shows the user the reason when the page reconnects.
func (l *Live) reloadBecause(why string) {
	l.queueReload(func(tab context.Context) {
		// Wait for the previous load to connect. Otherwise that load would be shown with this reason.
		for began := time.Now(); l.link.Arrivals() == l.arrivalsBefore && time.Since(began) < connectWait && tab.Err() == nil; {
			time.Sleep(loadPoll)
		}
		l.link.Reloading(why)
		l.reload(tab)
	})
}

// prepareReload is called before each reload. The caller must hold l.reloading.
func (l *Live) prepareReload() {
	l.arrivalsBefore = l.link.Arrivals()
	l.performer.stop()
	l.servePatch()
}

func (l *Live) reload(tab context.Context) {
	l.hasGoneBack = false
	l.prepareReload()
	// Ignore the error: if the page does not come back, the window shows it as disconnected.
	_ = l.perform(func() error { return call(tab, page.Reload, page.ReloadParams{}) })
}

// reloadFor reloads the page after files were saved. If the user had gone back to a frame, the page replays to that
// frame, so they see the same moment with the new code.
func (l *Live) reloadFor(saved []string) {
	l.queueReload(func(tab context.Context) {
		if !l.hasGoneBack || l.goBack(tab, lastMoment) != nil {
			l.link.Reloading(fmt.Sprintf("%s was saved at %s, so the page has reloaded.", strings.TrimPrefix(saved[0], "/"), time.Now().Format(time.TimeOnly)))
			l.reload(tab)
		}
	})
}

// GoBack implements source.Page.
func (l *Live) GoBack(frame int64) {
	l.queueReload(func(tab context.Context) {
		if err := l.goBack(tab, frame); err != nil && tab.Err() == nil {
			l.link.TellError(fmt.Errorf("cannot go back to frame %d: %w", frame, err))
		}
	})
}

// handedOver is what journal.handOver returns in the script.
type handedOver struct {
	Frame  int64  `json:"frame"`
	Record string `json:"record"`
}

// goBack fetches the page's journal, reloads the page, and has the new page replay the journal up to a frame.
func (l *Live) goBack(tab context.Context, wanted int64) error {
	asking, cancel := context.WithTimeout(tab, handOverLimit)
	defer cancel()
	journal, err := chromedp.Run(asking, chromedp.Evaluate[handedOver](fmt.Sprintf("%s.journal.handOver(%d)", probeObject, wanted)))
	switch {
	case err != nil:
		return errors.New("the page does not answer")
	case journal.Record == "":
		return errors.New("the page's history does not reach that frame. It holds only the first 10 minutes after a load, or about 100 MB")
	}
	record, _ := json.Marshal(journal.Record) // A string always encodes.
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
