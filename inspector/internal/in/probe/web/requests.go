package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/network"
)

// mostFailures bounds the memory, for a page that asks for a missing file in each frame.
const mostFailures = 256

// requests follows what one run's page asks the network for. The page's own probe
// cannot see an import(), a download's progress, or why a script did not load.
type requests struct {
	mu     sync.Mutex
	open   map[network.RequestID]*request
	failed []failure
	counts requestCounts
	// hosts has each host that has answered, and so may have stored a cookie.
	hosts map[string]bool
}

// requestCounts only ever rise, so two readings tell what happened between them.
type requestCounts struct {
	code     int // So many scripts, style sheets and documents were asked for.
	progress int // So many pieces of code, or of another file that has an end, have come.
}

type request struct {
	address string
	kind    network.ResourceType
	// hasEnd is false for what may be a stream, which must not be waited for.
	hasEnd     bool
	isAnswered bool
}

func (r *request) isCode() bool {
	return r.kind == network.ResourceTypeScript || r.kind == network.ResourceTypeDocument
}

// holdsTime is true of what decides how the page goes on, and that the probe may not know of.
func (r *request) holdsTime() bool {
	if r.kind == network.ResourceTypeDocument {
		// The end of another site's iframe is told only to that. The probe waits for the page's own.
		return !r.isAnswered
	}
	return r.kind == network.ResourceTypeScript || r.kind == network.ResourceTypeStylesheet
}

func newRequests() *requests {
	return &requests{open: map[network.RequestID]*request{}, hosts: map[string]bool{}}
}

func (r *requests) hear(event any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		r.begin(e)
	case *network.EventResponseReceived:
		r.answer(e)
	case *network.EventDataReceived:
		if asked := r.open[e.RequestID]; asked != nil && asked.hasEnd {
			r.counts.progress++
		}
	case *network.EventLoadingFinished:
		if r.open[e.RequestID] != nil {
			r.counts.progress++
		}
		delete(r.open, e.RequestID)
	case *network.EventLoadingFailed:
		if asked := r.open[e.RequestID]; asked != nil && !e.Canceled {
			r.fail(asked, e.ErrorText)
		}
		delete(r.open, e.RequestID)
	}
}

func (r *requests) begin(e *network.EventRequestWillBeSent) {
	// A worker's script ends in the worker's own events, which we do not hear. It has no loader.
	if e.Request == nil || e.LoaderID == "" || !strings.HasPrefix(e.Request.URL, "http") {
		return
	}
	asked := &request{address: e.Request.URL, kind: e.Type}
	r.open[e.RequestID] = asked
	if asked.holdsTime() {
		asked.hasEnd = true
		r.counts.code++
	}
}

func (r *requests) answer(e *network.EventResponseReceived) {
	asked := r.open[e.RequestID]
	if asked == nil || e.Response == nil {
		return
	}
	asked.isAnswered = true
	r.hosts[hostOf(asked.address)] = true
	for name := range e.Response.Headers {
		asked.hasEnd = asked.hasEnd || strings.EqualFold(name, "Content-Length") || strings.EqualFold(name, "Content-Encoding")
	}
	if status := int(e.Response.Status); status >= http.StatusBadRequest {
		r.fail(asked, fmt.Sprint(status, " ", http.StatusText(status)))
		delete(r.open, e.RequestID)
	}
}

func (r *requests) fail(asked *request, why string) {
	if len(r.failed) < mostFailures || asked.isCode() && !slices.ContainsFunc(r.failed, func(f failure) bool { return f.isCode }) {
		r.failed = append(r.failed, failure{address: asked.address, isCode: asked.isCode(), why: why})
	}
}

// addFailedScripts takes the scripts that the page itself saw fail, as one does that has the wrong type.
// If the network has told of any code, those are the causes.
func (r *requests) addFailedScripts(addresses []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, address := range addresses {
		isExplained := slices.ContainsFunc(r.failed, func(f failure) bool { return f.isCode && sameHost(f.address, address) })
		if !isExplained {
			r.failed = append(r.failed, failure{address: address, isCode: true, why: "the browser refused it, or a module that it imports"})
		}
	}
}

func (r *requests) failures() []failure {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.failed)
}

func (r *requests) count() requestCounts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.counts
}

// awaited returns the address of a request that is under way, and that something asks for.
func (r *requests) awaited(wanted func(*request) bool) (address string, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, asked := range r.open {
		if wanted(asked) && (!ok || asked.address < address) {
			address = asked.address
			ok = true
		}
	}
	return address, ok
}

// hasOtherOrigin reports whether any server has answered but that of an address.
func (r *requests) hasOtherOrigin(address string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.hosts) != 1 || !r.hosts[hostOf(address)]
}

// hostOf is empty for what is no address.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}

func sameHost(a, b string) bool { return hostOf(a) == hostOf(b) }
