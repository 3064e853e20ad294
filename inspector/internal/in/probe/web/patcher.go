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

// patcher applies a patch to a live page's files as they are served. It is safe for concurrent use.
type patcher struct {
	catalogOptions code.Options
	serving        sync.Once

	mu    sync.Mutex
	edits []code.Edit
	// applied has the paths of the files that were patched during the current page load.
	applied map[string]bool
}

func (p *patcher) current() []code.Edit {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.edits
}

// set replaces the patch, and reports whether there was one before.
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

// apply returns a file's text with the patch applied. If the file has changed since the patch was made, it returns
// the text unpatched, and the file's path as changedFile.
func (p *patcher) apply(address, text string, isPage bool) (patched, changedFile string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.edits) == 0 {
		return text, ""
	}
	// Remove the probe's script tag, because the patch was made for a page without it. The browser injects the
	// probe anyway.
	own := strings.Replace(text, scriptTag, "", 1)
	script := code.NewCatalog(p.catalogOptions).Script(address, own, isPage, p.edits)
	path := script.Served.Path
	switch {
	case script.Text != own:
		p.applied[path] = true
	// The patch is for this path, but did not apply. That is fine if the file was already patched: a dev server may
	// serve a file's other parts, such as its styles, under the same path.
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

// isStillServed reports whether the server still has a file with the same text. It is false for a rebuilt bundle
// that got a new name.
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
		l.reloadBecause("the page has reloaded with the patch. Your files are unchanged.")
	} else {
		l.reloadBecause("the page has reloaded without the patch.")
	}
}

// IsPatched implements source.Page.
func (l *Live) IsPatched() bool { return len(l.patcher.current()) > 0 }

// servePatch is called before each reload. The first time that there is a patch, it starts to intercept the page's
// files.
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
			// Bypass the caches. A cached script would skip the patching.
			call(tab, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true}),
			call(tab, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}),
			rewriteScripts(tab, l.patchScript),
		)
		if err != nil {
			l.dropPatch("the browser rejected it: " + err.Error())
		}
	})
}

// allowLoopback lets the probe keep connecting to the inspector. The browser treats an intercepted page as one from
// the internet, and such a page needs a permission to reach localhost.
func allowLoopback(tab context.Context, address string) {
	own, err := url.Parse(address)
	if err != nil {
		return
	}
	// The permission's name depends on the browser's version, and old versions need none. So errors are ignored.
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

// checkPatchIsLoaded warns the user, or drops the patch, if the page has not loaded one of the patched files.
// Otherwise an unpatched page would seem patched.
func (l *Live) checkPatchIsLoaded() {
	file := l.patcher.unloaded()
	switch {
	case file == nil:
	case l.patcher.isStillServed(file):
		l.link.Tell(fmt.Sprintf("The page has not loaded %.200s yet. That file gets its part of the patch when it does.", file.Path))
	default:
		l.dropPatchFor(file.Path)
	}
	// Start afresh now, because a dev server may reload the page without telling us.
	l.patcher.startLoad()
}

func (l *Live) dropPatchFor(changedFile string) {
	l.dropPatch(fmt.Sprintf("%.200s has changed since the check. Check again for a new patch", changedFile))
}

// dropPatch removes the patch. It reloads the page, because some files may already have been served with their
// edits.
func (l *Live) dropPatch(why string) {
	if l.patcher.set(nil) {
		l.reloadBecause("the patch is dropped, as " + why + ".")
	}
}
