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

// requests tracks the network requests of one run. The probe inside the page cannot see an import(), a download's
// progress, or why a script failed to load.
type requests struct {
	mu     sync.Mutex
	open   map[network.RequestID]*request
	failed []failure
	counts requestCounts
	// hosts has each host that has answered, and so may have stored a cookie.
	hosts map[string]bool
}

// requestCounts only increase, so comparing two readings shows what happened between them.
type requestCounts struct {
	code     int // How many scripts, style sheets and documents were requested.
	progress int // How many chunks of data have arrived, not counting streams.
}

type request struct {
	address string
	kind    network.ResourceType
	// hasEnd is false if the response may be an endless stream, which must not be waited for.
	hasEnd     bool
	isAnswered bool
}

func (r *request) isCode() bool {
	return r.kind == network.ResourceTypeScript || r.kind == network.ResourceTypeDocument
}

// blocksModelledTime reports whether modelled time must stop until this request finishes. That is so for scripts, style
// sheets and documents: they change what the page does, and the probe may not know about them.
func (r *request) blocksModelledTime() bool {
	if r.kind == network.ResourceTypeDocument {
		// Wait only for a document's headers. We get no event when a cross-site iframe finishes, and the probe
		// itself waits for the page's own document.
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
	// Ignore a worker's script, which has no LoaderID. Its end is reported only to the worker, so we would wait for
	// ever.
	if e.Request == nil || e.LoaderID == "" || !strings.HasPrefix(e.Request.URL, "http") {
		return
	}
	asked := &request{address: e.Request.URL, kind: e.Type}
	r.open[e.RequestID] = asked
	if asked.blocksModelledTime() {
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

// addFailedScripts adds the scripts that failed inside the page, for example with a wrong MIME type. A script is
// skipped if a network failure of code from the same host already explains it.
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

// awaited returns the address of an unfinished request for which wanted is true.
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

// hasOtherOrigin is false only if the host of address is the one host that has answered.
func (r *requests) hasOtherOrigin(address string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.hosts) != 1 || !r.hosts[hostOf(address)]
}

// hostOf returns the host of a URL, or "" if the URL is invalid.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}

func sameHost(a, b string) bool { return hostOf(a) == hostOf(b) }
