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
	// fetchLimit allows for a dev server that builds a map only when it is asked for one.
	fetchLimit = 30 * time.Second
	// fetchAgent lets our server tell our own requests from the page's.
	fetchAgent = "loopscope"
	// mostKnownPlaces is far more calls than draw a game. It bounds the memory for a page that keeps making code.
	mostKnownPlaces = 10000
)

func (p Page) catalogOptions(address string) code.Options {
	options := code.Options{Page: address, Index: indexFile, Fetch: fetchText}
	if p.isFolder {
		options.Index = path.Base(p.file)
	}
	return options
}

// catalog reads the page's scripts and their source maps. An isolated page's maps lead to no file outside its server.
func (p Page) catalog(address string, isIsolated bool) *code.Catalog {
	options := p.catalogOptions(address)
	if !isIsolated {
		options.Folder = p.root
	}
	return code.NewCatalog(options)
}

// fetchText follows no redirect, so that it stays on the server that it was sent to.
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

// placeFinder leads the places in a stack to their sources.
type placeFinder struct {
	catalog *code.Catalog
	// These say how the scripts were rewritten on their way to the page.
	patch    []code.Edit
	hasHooks bool
	// isOwnServer is set for our own server, which the user may also open as localhost.
	isOwnServer bool
	// known, if set, keeps each place that is found. In a patched bundle that takes several ms, and most stacks share their calls.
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

// authorsSite returns the nearest call in the game's own code, or else in a library.
func authorsSite(stack []stackCall, find placeFinder) (nearest probe.Site) {
	for i, call := range stack {
		place := find.of(call)
		site := probe.Site{URL: call.URL, Source: place.File.Path, Line: place.Line, Column: place.Column}
		if !place.File.IsLibrary {
			site.Function = authorsFunction(stack[i:], find)
			return site
		}
		// A library's names tell nothing of the game.
		if i == 0 {
			nearest = site
		}
	}
	return nearest
}

// mayBeMinified allows for a bundle with an engine in it, whose minifier runs out of names of two letters.
func mayBeMinified(name string) bool { return len(name) <= shortestName }

// authorsFunction names the function that makes a stack's first call, such as "Cloud.draw" for "e.draw".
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
		// The call before this one has the function's name in its source.
		if outer := find.of(stack[1]); !outer.File.IsLibrary {
			return cmp.Or(outer.Callee(), caller)
		}
	}
	return caller
}

// zoneLabel takes the calls that scheduled a callback. It has no line, so that the
// zones of two recordings still match after an edit has moved the lines.
func zoneLabel(function string, stack []stackCall, find placeFinder) string {
	if len(stack) == 0 {
		return function + " (unknown file)"
	}
	if place := find.of(stack[0]); mayBeMinified(function) && find.isMapped(place) {
		function = cmp.Or(place.FirstArgument(), function)
	}
	return function + " (" + authorsSite(stack, find).File() + ")"
}

// placeholder matches what the function of that name in script/sites.js puts in a text.
var placeholder = regexp.MustCompile("\x02[^\x02\x03]*\x03")

// fillPlaceholders prints the author's place for each stack that the probe has put in a text.
func fillPlaceholders(text string, find placeFinder) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		var held struct {
			Calls        []stackCall `json:"calls"`
			ZoneFunction string      `json:"zoneFunction"`
		}
		if json.Unmarshal([]byte(found[1:len(found)-1]), &held) != nil {
			return found // It is the page's own text.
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

// mapPrintedCalls leaves the address of a script that has no source map as it is.
func mapPrintedCalls(text string, find placeFinder) string {
	return printedCall.ReplaceAllStringFunc(text, func(found string) string {
		parts := printedCall.FindStringSubmatch(found)
		line, _ := strconv.Atoi(parts[2]) // A number that is too large finds no place.
		column, _ := strconv.Atoi(parts[3])
		place := find.of(stackCall{URL: parts[1], Line: line, Column: column})
		if !find.isMapped(place) {
			return found
		}
		return fmt.Sprintf("%s:%d:%d", place.File.Path, place.Line, place.Column)
	})
}
