package web

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
)

const (
	// mostTabs bounds the memory that a large game takes, on a machine with many cores.
	mostTabs = 4
	// cleaningLimit is far longer than clearing a tab takes. A tab that takes longer is closed.
	cleaningLimit = 2 * time.Second
)

// tab is a page in a browser context of its own.
type tab struct {
	ctx   context.Context
	close func()
	// listener gets each DevTools event of the current run. It gets an event before any command's reply that was
	// sent after it.
	listener atomic.Pointer[func(event any)]
}

// tabs is a pool of tabs for the runs of one page. Opening a tab costs more than most runs do, so a tab is cleared
// and reused.
type tabs struct {
	browser *Browser
	address string
	setup   Setup
	// lent is a semaphore. It holds one value for each tab in use.
	lent chan struct{}
	idle chan *tab
}

func newTabs(b *Browser, address string, setup Setup) *tabs {
	// Use one more tab than there are cores, because a run spends part of its time waiting.
	count := min(runtime.NumCPU()+1, mostTabs)
	return &tabs{browser: b, address: address, setup: setup, lent: make(chan struct{}, count), idle: make(chan *tab, count)}
}

// take waits for a tab. Call giveBack or discard with it.
func (t *tabs) take(ctx context.Context) (*tab, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case t.lent <- struct{}{}:
	}
	select {
	case idle := <-t.idle:
		return idle, nil
	default:
	}
	opened, err := t.open()
	if err != nil {
		t.discard(opened)
		return nil, fmt.Errorf("the browser opens no tab: %w", err)
	}
	return opened, nil
}

func (t *tabs) open() (*tab, error) {
	var options []chromedp.CreateBrowserContextOption
	if t.browser.options.Isolate {
		options = append(options, throughOwnServer(t.address))
	}
	opened := &tab{}
	hear := func(event any) {
		if listener := opened.listener.Load(); listener != nil {
			(*listener)(event)
		}
	}
	opened.ctx, opened.close = chromedp.NewContext(t.browser.ctx,
		chromedp.WithNewBrowserContext(options...), chromedp.WithRuntimeDisabled(), chromedp.WithListener(hear))
	err := chromedp.Do(opened.ctx)
	if err == nil {
		// A cached script would keep the last run's hooks, or its patch.
		noCache := network.SetCacheDisabledParams{CacheDisabled: true}
		err = cmp.Or(t.browser.prepareTab(opened.ctx, t.setup), call(opened.ctx, network.SetCacheDisabled, noCache))
	}
	if err == nil && t.browser.options.Isolate {
		err = refuseDownloads(opened.ctx)
	}
	return opened, err
}

func (t *tabs) discard(used *tab) {
	used.close()
	<-t.lent
}

// giveBack returns a tab to the pool. Its page must have been retired. It removes the run's probe, and clears the
// page's storage.
func (t *tabs) giveBack(used *tab, probe page.ScriptIdentifier) {
	used.listener.Store(nil)
	ctx, cancel := context.WithTimeout(used.ctx, cleaningLimit)
	defer cancel()
	address, _ := url.Parse(t.address) // It parsed when the page was opened.
	err := cmp.Or(
		call(ctx, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams{Identifier: probe}),
		call(ctx, fetch.Disable, cdp.Empty{}),
		call(ctx, page.SetBypassCSP, page.SetBypassCSPParams{}),
		call(ctx, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: address.Scheme + "://" + address.Host, StorageTypes: "all"}),
	)
	if err != nil {
		t.discard(used)
		return
	}
	t.idle <- used
	<-t.lent
}

// closeAll closes the idle tabs. No run may be playing. It does not wait, because the whole browser is usually
// closed next.
func (t *tabs) closeAll() {
	for len(t.idle) > 0 {
		go (<-t.idle).close()
	}
}
