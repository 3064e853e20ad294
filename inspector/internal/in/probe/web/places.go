package web

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// largestFetch, in bytes, is several times the source map of a bundle with a whole engine in it.
	largestFetch = 128 << 20
	// fetchLimit allows for a dev server that builds a map only when it is asked for one.
	fetchLimit = 30 * time.Second
)

// catalog reads the page's scripts and their source maps. An isolated page's maps lead to no file outside its server.
func (p Page) catalog(address string, isIsolated bool) *code.Catalog {
	options := code.Options{Page: address, Index: indexFile, Fetch: fetchText}
	if p.isFolder {
		options.Index = path.Base(p.file)
	}
	if !isIsolated {
		options.Folder = p.root
	}
	return code.NewCatalog(options)
}

// fetchText follows no redirect, so that it stays on the server that it was sent to.
func fetchText(address string) (string, error) {
	client := http.Client{Timeout: fetchLimit, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Get(address)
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

// authorsSite returns the nearest call in the game's own code, or else in a library.
func authorsSite(stack []stackCall, catalog *code.Catalog) (nearest probe.Site) {
	for i, call := range stack {
		place := catalog.PlaceOf(call.URL, call.Line, call.Column)
		site := probe.Site{URL: call.URL, Source: place.File.Path, Line: place.Line, Column: place.Column}
		if !place.File.IsLibrary {
			site.Function = call.Caller
			return site
		}
		// A library's names tell nothing of the game.
		if i == 0 {
			nearest = site
		}
	}
	return nearest
}
