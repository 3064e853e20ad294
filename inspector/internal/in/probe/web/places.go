package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// largestFetch, in bytes, is several times the source map of a bundle with a whole engine in it.
	largestFetch = 128 << 20
	// fetchLimit is the timeout for a download. It allows for a dev server that builds a source map on request.
	fetchLimit = 30 * time.Second
	// fetchAgent lets our server tell our own requests from the page's.
	fetchAgent = "loopscope"
	// mostKnownPlaces bounds the cache of source locations, for a page that keeps generating code. A game has far
	// fewer draw call sites.
	mostKnownPlaces = 10000
)

func (p Page) catalogOptions(address string) code.Options {
	options := code.Options{Page: address, Index: indexFile, Fetch: fetchText}
	if p.isFolder {
		options.Index = path.Base(p.file)
	}
	return options
}

// catalog returns a reader for the page's scripts and source maps. For an isolated page, it reads no source files
// from disk.
func (p Page) catalog(address string, isIsolated bool) *code.Catalog {
	options := p.catalogOptions(address)
	if !isIsolated {
		options.Folder = p.root
	}
	return code.NewCatalog(options)
}

// fetchText downloads a file. It follows no redirect, so it never leaves the server in the address.
func fetchText(address string) (string, error) {
	client := http.Client{Timeout: fetchLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("User-Agent", fetchAgent)
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", address, response.Status)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, largestFetch))
	return string(text), err
}

// placeFinder maps a call in a stack trace to its location in the author's source.
type placeFinder struct {
	catalog *code.Catalog
	// patch and hasHooks say how the scripts were rewritten before the page got them.
	patch    []code.Edit
	hasHooks bool
	// isOwnServer is set for our own server, which the user may also open as localhost.
	isOwnServer bool
	// known is an optional cache. A look-up in a patched bundle takes several ms, and most stack traces share their
	// calls.
	known map[stackCall]code.Place
}

func (f placeFinder) of(call stackCall) code.Place {
	if place, ok := f.known[call]; ok {
		return place
	}
	address := call.URL
	if f.isOwnServer {
		address = strings.Replace(address, "http://localhost:", "http://127.0.0.1:", 1)
	}
	place := f.catalog.PlaceOfRewritten(address, call.Line, call.Column, f.patch, f.hasHooks)
	if f.known != nil && len(f.known) < mostKnownPlaces {
		f.known[call] = place
	}
	return place
}

func (f placeFinder) isMapped(place code.Place) bool { return f.catalog.IsSource(place.File) }

// authorsSite returns the innermost call in the game's own code. If every call is in a library, it returns the
// innermost call.
func authorsSite(stack []stackCall, find placeFinder) (nearest probe.Site) {
	for i, call := range stack {
		place := find.of(call)
		site := probe.Site{URL: call.URL, Source: place.File.Path, Line: place.Line, Column: place.Column}
		if !place.File.IsLibrary {
			site.Function = authorsFunction(stack[i:], find)
			return site
		}
		// Function stays empty, because a library's function names say nothing about the game.
		if i == 0 {
			nearest = site
		}
	}
	return nearest
}

// mayBeMinified is true for names of up to three letters. In a bundle that includes an engine, the minifier runs
// out of two-letter names.
func mayBeMinified(name string) bool { return len(name) <= shortestName }

// authorsFunction names the function that makes a stack's innermost call. It uses the source map to undo minifying,
// so "e.draw" can become "Cloud.draw".
func authorsFunction(stack []stackCall, find placeFinder) string {
	caller := stack[0].Caller
	place := find.of(stack[0])
	if caller == "" || !find.isMapped(place) {
		return caller
	}
	owner, method, isMethod := strings.Cut(caller, ".")
	switch {
	case isMethod && mayBeMinified(owner):
		return cmp.Or(place.Class(), "Object") + "." + method
	case !isMethod && mayBeMinified(caller) && len(stack) > 1:
		// The caller's source has the function's real name, where it calls the function.
		if outer := find.of(stack[1]); !outer.File.IsLibrary {
			return cmp.Or(outer.Callee(), caller)
		}
	}
	return caller
}

// zoneLabel returns a label such as "update (game.js)" for a callback, given the stack trace that scheduled it. The
// label has no line number, so that the zones of two recordings still match after an edit.
func zoneLabel(function string, stack []stackCall, find placeFinder) string {
	if len(stack) == 0 {
		return function + " (unknown file)"
	}
	if place := find.of(stack[0]); mayBeMinified(function) && find.isMapped(place) {
		function = cmp.Or(place.FirstArgument(), function)
	}
	return function + " (" + authorsSite(stack, find).File() + ")"
}

// placeholder matches a stack trace that the probe has embedded in a text. See the function placeholder in
// script/sites.js.
var placeholder = regexp.MustCompile("\x02[^\x02\x03]*\x03")

// fillPlaceholders replaces each embedded stack trace with a location in the author's source, such as
// "src/game.ts:12".
func fillPlaceholders(text string, find placeFinder) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		var held struct {
			Calls        []stackCall `json:"calls"`
			ZoneFunction string      `json:"zoneFunction"`
		}
		if json.Unmarshal([]byte(found[1:len(found)-1]), &held) != nil {
			return found // Not a placeholder, but the page's own text.
		}
		if held.ZoneFunction != "" {
			return zoneLabel(held.ZoneFunction, held.Calls, find)
		}
		site := authorsSite(held.Calls, find)
		return cmp.Or(site.String(), site.File())
	})
}

// printedCall matches an address, a line and a column, as a browser prints them in a stack.
var printedCall = regexp.MustCompile(`(https?://\S+):(\d+):(\d+)`)

// mapPrintedCalls applies source maps to the stack traces in a console message. A call in a script with no source
// map is left unchanged.
func mapPrintedCalls(text string, find placeFinder) string {
	return printedCall.ReplaceAllStringFunc(text, func(found string) string {
		parts := printedCall.FindStringSubmatch(found)
		line, _ := strconv.Atoi(parts[2]) // If a number overflows, the call is left unmapped.
		column, _ := strconv.Atoi(parts[3])
		place := find.of(stackCall{URL: parts[1], Line: line, Column: column})
		if !find.isMapped(place) {
			return found
		}
		return fmt.Sprintf("%s:%d:%d", place.File.Path, place.Line, place.Column)
	})
}
