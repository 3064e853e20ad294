package web

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// patcher has the patch that a live page plays. It is safe for concurrent use.
type patcher struct {
	catalogOptions code.Options
	serving        sync.Once

	mu    sync.Mutex
	edits []code.Edit
	// applied has the paths of the files that the present load has got with their edits.
	applied map[string]bool
}

func (p *patcher) current() []code.Edit {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.edits
}

// set returns false if there was no patch before.
func (p *patcher) set(edits []code.Edit) (hadPatch bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	hadPatch = len(p.edits) > 0
	p.edits = edits
	return hadPatch
}

func (p *patcher) startLoad() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.applied = map[string]bool{}
}

// apply also returns the file's path, if the patch was made for another text of it.
func (p *patcher) apply(address, text string, isPage bool) (patched, changedFile string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.edits) == 0 {
		return text, ""
	}
	// The check's page had no tag for the probe. The browser puts the probe in without it.
	own := strings.Replace(text, scriptTag, "", 1)
	script := code.NewCatalog(p.catalogOptions).Script(address, own, isPage, p.edits)
	path := script.Served.Path
	switch {
	case script.Text != own:
		p.applied[path] = true
	// A dev server may also give a file's other parts, such as its styles, under its path.
	case !p.applied[path] && slices.ContainsFunc(p.edits, func(e code.Edit) bool { return e.File.Path == path }):
		return text, path
	}
	if isPage {
		return withoutIntegrity(script.Text), ""
	}
	return script.Text, ""
}

// unloaded returns a file of the patch that the page has not asked for, or nil.
func (p *patcher) unloaded() *code.File {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, edit := range p.edits {
		if !p.applied[edit.File.Path] {
			return edit.File
		}
	}
	return nil
}

// isStillServed is false for a bundle whose name has changed with its text.
func (p *patcher) isStillServed(file *code.File) bool {
	address, err := url.Parse(p.catalogOptions.Page)
	if err != nil {
		return false
	}
	text, err := fetchText(address.ResolveReference(&url.URL{Path: "/" + file.Path}).String())
	return err == nil && strings.Replace(text, scriptTag, "", 1) == file.Text
}

// SetPatch implements source.Page.
func (l *Live) SetPatch(edits []code.Edit) {
	l.patcher.set(edits)
	if len(edits) > 0 {
		l.reloadBecause("the page has reloaded with the patch. Your files are as they were.")
	} else {
		l.reloadBecause("the page has reloaded without the patch.")
	}
}

// IsPatched implements source.Page.
func (l *Live) IsPatched() bool { return len(l.patcher.current()) > 0 }

// servePatch comes before each reload. Until there is a patch, the page's files do not pass through us.
func (l *Live) servePatch() {
	l.patcher.startLoad()
	if !l.IsPatched() {
		return
	}
	l.patcher.serving.Do(func() {
		tab := l.browser.ctx
		loads := chromedp.Events(tab, page.LoadEventFired)
		l.working.Go(func() {
			for _, err := range loads {
				if err == nil {
					l.checkPatchIsLoaded()
				}
			}
		})
		allowLoopback(tab, l.patcher.catalogOptions.Page)
		err := cmp.Or(
			// A script from a cache would have the last load's text.
			call(tab, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true}),
			call(tab, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}),
			rewriteScripts(tab, l.patchScript),
		)
		if err != nil {
			l.dropPatch("the browser does not take it: " + err.Error())
		}
	})
}

// allowLoopback lets a page's probe go on reaching the inspector. A browser takes a page
// that has passed through us for one from the internet, which needs a permission for that.
func allowLoopback(tab context.Context, address string) {
	own, err := url.Parse(address)
	if err != nil {
		return
	}
	// A browser knows at most some of these names, and an older one needs none.
	for _, name := range []string{"loopback-network", "local-network-access"} {
		_, _ = chromedp.CallBrowser(tab, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: name}, Setting: browser.PermissionSettingGranted, Origin: own.Scheme + "://" + own.Host,
		})
	}
}

func (l *Live) patchScript(address, text string, isPage bool) string {
	patched, changedFile := l.patcher.apply(address, text, isPage)
	if changedFile != "" {
		l.dropPatchFor(changedFile)
	}
	return patched
}

// checkPatchIsLoaded keeps a page from passing for patched, when it has none of the patch's files.
func (l *Live) checkPatchIsLoaded() {
	file := l.patcher.unloaded()
	switch {
	case file == nil:
	case l.patcher.isStillServed(file):
		l.link.Tell(fmt.Sprintf("The page has not loaded %.200s yet. That file gets its part of the patch when it does.", file.Path))
	default:
		l.dropPatchFor(file.Path)
	}
	// The page may reload by itself, as a dev server has it do.
	l.patcher.startLoad()
}

func (l *Live) dropPatchFor(changedFile string) {
	l.dropPatch(fmt.Sprintf("%.200s has changed since the check. Check again for a new patch", changedFile))
}

// dropPatch reloads the page, as its other files may have their edits already.
func (l *Live) dropPatch(why string) {
	if l.patcher.set(nil) {
		l.reloadBecause("the patch is dropped, as " + why + ".")
	}
}
