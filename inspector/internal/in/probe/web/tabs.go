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
	// cleaningLimit is far more than emptying a tab takes. One that takes longer is closed.
	cleaningLimit = 2 * time.Second
)

// tab is a page in a browser context of its own.
type tab struct {
	ctx   context.Context
	close func()
	// listener hears each event of the present run, before any answer that follows it.
	listener atomic.Pointer[func(event any)]
}

// tabs lends one page's runs their tabs. Opening one costs more than most runs
// do, so a tab is used again once all that a run has stored in it is cleared.
type tabs struct {
	browser *Browser
	address string
	setup   Setup
	// lent has a value for each tab that a run holds, and room for as many as may play at once.
	lent chan struct{}
	idle chan *tab
}

func newTabs(b *Browser, address string, setup Setup) *tabs {
	// A run spends a part of its time waiting, so there is one more than there are cores.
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

// giveBack takes a tab whose page has been retired, and removes the run's probe from it.
func (t *tabs) giveBack(used *tab, probe page.ScriptIdentifier) {
	used.listener.Store(nil)
	ctx, cancel := context.WithTimeout(used.ctx, cleaningLimit)
	defer cancel()
	address, _ := url.Parse(t.address) // The page has opened.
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

// closeAll is for when no run is playing. It does not wait, as the whole browser most often ends next.
func (t *tabs) closeAll() {
	for len(t.idle) > 0 {
		go (<-t.idle).close()
	}
}
