package web

import (
	"io/fs"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// mostMapWait is how long a page's messages wait for a source map, so that the first frames get the same labels as
// later frames. The map of a bundle that includes an engine is read in under half of this time. The window reports
// a hang only after twice this time.
const mostMapWait = time.Second

// namer finds source locations for one load of a live page: for zones, drawn objects, errors and the console. It
// follows source maps, and names a library only if the stack trace has no call in the game's own code. While a
// large map is still being read, locations may name the bundle instead. It is safe for concurrent use.
type namer struct {
	wait time.Duration
	// mapped applies source maps, and may have to download them. served never downloads, and gives the location in
	// the file as it was served.
	mapped, served placeFinder
	// busy is a lock on mapped. It holds a value while mapped is in use.
	busy chan struct{}
}

// newNamer returns a namer. It downloads nothing until it is first used.
func newNamer(p Page, address string) *namer {
	withoutMaps := p.catalogOptions(address)
	withoutMaps.Fetch = func(string) (string, error) { return "", fs.ErrNotExist }
	return &namer{
		wait:   mostMapWait,
		mapped: placeFinder{catalog: p.catalog(address, false), isOwnServer: p.IsFile(), known: map[stackCall]code.Place{}},
		served: placeFinder{catalog: code.NewCatalog(withoutMaps), isOwnServer: p.IsFile()},
		busy:   make(chan struct{}, 1),
	}
}

// fillPlaceholders is a source.Namer.
func (n *namer) fillPlaceholders(text string) (named string, isFinal bool) {
	return n.rewrite(text, fillPlaceholders)
}

func (n *namer) rewrite(text string, fill func(string, placeFinder) string) (named string, isFinal bool) {
	return withPlaces(n, func(find placeFinder) string { return fill(text, find) })
}

// withPlaces calls work with a finder that uses source maps. If the maps are slow to load, or an earlier call is
// still loading them, it calls work without the maps, and isFinal is false. So two calls of work may run at the
// same time.
func withPlaces[T any](n *namer, work func(placeFinder) T) (result T, isFinal bool) {
	select {
	case n.busy <- struct{}{}:
	default:
		return work(n.served), false
	}
	done := make(chan T, 1)
	go func() { // It ends by itself, as each fetch has a time limit.
		mapped := work(n.mapped)
		<-n.busy
		done <- mapped
	}()
	select {
	case result = <-done:
		return result, true
	case <-time.After(n.wait):
		return work(n.served), false
	}
}
