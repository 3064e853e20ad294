package web

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// failure is a file that a page asked for, and did not get.
type failure struct {
	address string
	isCode  bool
	why     string
}

// reportFailedLoads adds the files that failed to load to a trace. Missing code of the page's own goes into Unseen, so
// that the page cannot pass the check. Other missing files become hints.
func (p *Player) reportFailedLoads(failures []failure, trace *probe.Trace) {
	own, _ := url.Parse(p.address) // It parsed when the page was opened.
	var ownCode, otherCode, files []string
	var cure string
	for _, f := range failures {
		address, err := url.Parse(f.address)
		if err != nil || address.Path == "/favicon.ico" {
			continue
		}
		isOwn := address.Host == own.Host
		name := address.Host + address.Path
		if isOwn {
			name = probe.Site{URL: f.address}.File()
		}
		if isOwn && cure == "" {
			cure = p.cureFor(address.Path)
		}
		named := fmt.Sprintf("%.200s (%s)", name, f.why)
		switch {
		case f.isCode && isOwn:
			ownCode = append(ownCode, named)
		case f.isCode:
			otherCode = append(otherCode, named)
		default:
			files = append(files, named)
		}
	}
	if len(ownCode) > 0 {
		trace.Unseen = slices.Insert(trace.Unseen, 0, "Part of its code did not load: "+listFirstFew(ownCode)+"."+cure)
		cure = ""
	}
	if len(otherCode) > 0 {
		trace.Hints = append(trace.Hints, "Code from another site did not load, so what that moves is not judged: "+listFirstFew(otherCode)+".")
	}
	if len(files) > 0 {
		trace.Hints = append(trace.Hints, "It could not load "+listFirstFew(files)+"."+cure)
	}
}

// cureFor suggests --root, if a missing path exists above the served folder. The sentence starts with a space.
// Otherwise cureFor returns "".
func (p *Player) cureFor(path string) string {
	if !p.page.IsFile() {
		return ""
	}
	if _, err := os.Stat(filepath.Join(p.page.root, filepath.FromSlash(path))); err == nil {
		return ""
	}
	root, ok := p.page.rootThatHas(path)
	if !ok {
		return ""
	}
	here, _ := os.Getwd() // With no working folder, the path stays absolute.
	if relative, err := filepath.Rel(here, root); err == nil && len(relative) < len(root) {
		root = relative
	}
	return " Give --root " + process.Quote(root) + ", as the file is above the folder that is served."
}

// listFirstFew sorts the names and lists the first three. It gives only a count of the rest.
func listFirstFew(names []string) string {
	const mostNamed = 3
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) <= mostNamed {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:mostNamed], ", ") + " and " + readable.Count(len(names)-mostNamed, "other file")
}
