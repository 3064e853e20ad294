package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// rewriter intercepts one run's scripts, from any server, and adds the run's patch and hooks before the page gets
// them.
type rewriter struct {
	catalog *code.Catalog
	plan    probe.Plan

	mu       sync.Mutex
	failures []string
	// served lists every script and page that the browser got. scripts lists those that were given hooks.
	served  []*code.File
	scripts []*code.Script
}

// begin starts the interception, unless the run has no patch and no hooks.
func (w *rewriter) begin(tab context.Context) error {
	if w.plan.State == nil && len(w.plan.Patch) == 0 {
		return nil
	}
	return rewriteScripts(tab, w.rewrite)
}

// rewriteFunc returns the text that the browser is to get, for a script or a page.
type rewriteFunc func(address, text string, isPage bool) string

// rewriteScripts has each script and page pass through a function, for as long as the tab lasts.
func rewriteScripts(tab context.Context, rewrite rewriteFunc) error {
	responses := chromedp.Events(tab, fetch.RequestPaused)
	go func() {
		for response, err := range responses {
			if err == nil {
				go rewrite.answer(tab, response)
			}
		}
	}()
	var patterns []*fetch.RequestPattern
	for _, kind := range []network.ResourceType{network.ResourceTypeDocument, network.ResourceTypeScript} {
		patterns = append(patterns, &fetch.RequestPattern{ResourceType: kind, RequestStage: fetch.RequestStageResponse})
	}
	return cmp.Or(
		// The page's Content Security Policy may allow only scripts with a known hash.
		call(tab, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true}),
		call(tab, fetch.Enable, fetch.EnableParams{Patterns: patterns}),
	)
}

// answer rewrites one intercepted response, and passes it on. It ignores errors, which happen only if the page has
// closed or cancelled the request.
func (rewrite rewriteFunc) answer(tab context.Context, response fetch.EventRequestPaused) {
	var body fetch.GetResponseBodyResult
	if response.ResponseStatusCode == http.StatusOK && response.Request != nil {
		body, _ = chromedp.Call(tab, fetch.GetResponseBody, fetch.GetResponseBodyParams{RequestID: response.RequestID})
	}
	if len(body.Body) == 0 {
		_ = call(tab, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: response.RequestID})
		return
	}
	// The body is already decompressed, and its length will change.
	headers := slices.DeleteFunc(response.ResponseHeaders, func(h *fetch.HeaderEntry) bool {
		return strings.EqualFold(h.Name, "Content-Length") || strings.EqualFold(h.Name, "Content-Encoding")
	})
	text := string(body.Body)
	isJSON := slices.ContainsFunc(headers, func(h *fetch.HeaderEntry) bool {
		return strings.EqualFold(h.Name, "Content-Type") && strings.Contains(h.Value, "json")
	})
	if !isJSON {
		text = rewrite(response.Request.URL, text, response.ResourceType == network.ResourceTypeDocument)
	}
	_ = call(tab, fetch.FulfillRequest, fetch.FulfillRequestParams{
		RequestID: response.RequestID, ResponseCode: http.StatusOK, ResponseHeaders: headers, Body: []byte(text),
	})
}

// integrity matches the attribute that makes a browser refuse a changed script.
var integrity = regexp.MustCompile(`(?i)(<(?:script|link)\s[^>]*\b)integrity(\s*=)`)

func withoutIntegrity(page string) string {
	return integrity.ReplaceAllString(page, "${1}data-hash${2}")
}

func (w *rewriter) rewrite(address, text string, isPage bool) string {
	script := w.catalog.Script(address, text, isPage, w.plan.Patch)
	text = script.Text
	w.mu.Lock()
	w.served = append(w.served, script.Served)
	w.mu.Unlock()
	if state := w.plan.State; state != nil && (!state.IsSurvey || !script.Served.IsLibrary) {
		w.mu.Lock()
		w.scripts = append(w.scripts, script)
		w.mu.Unlock()
		var err error
		if text, err = script.Watched(); err != nil {
			w.mu.Lock()
			w.failures = append(w.failures, fmt.Sprintf("%.200s could not be parsed (%v), so it is judged only by what it draws.", script.Served.Path, err))
			w.mu.Unlock()
		}
	}
	if isPage {
		text = withoutIntegrity(text)
	}
	return text
}

func (w *rewriter) unwatched() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(slices.Values(w.failures))
}

// loaded lists the scripts that were given hooks. They are sorted by path, so the order does not depend on the
// network.
func (w *rewriter) loaded() []*code.Script {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(slices.Values(w.scripts), func(a, b *code.Script) int { return cmp.Compare(a.Served.Path, b.Served.Path) })
}

// checkPatched fails if a file was edited after the patch was made. The patch then did not apply, so the run proves
// nothing about it.
func (w *rewriter) checkPatched() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, edit := range w.plan.Patch {
		hasItsPath := func(file *code.File) bool { return file.Path == edit.File.Path }
		isItsFile := func(file *code.File) bool { return hasItsPath(file) && file.Text == edit.File.Text }
		if slices.ContainsFunc(w.served, hasItsPath) && !slices.ContainsFunc(w.served, isItsFile) {
			return probe.Undecided{Reason: fmt.Sprintf("the check is out of date, as %.200s has changed; check again", edit.File.Path)}
		}
	}
	return nil
}
