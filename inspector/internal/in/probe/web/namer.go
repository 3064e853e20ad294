package web

import (
	"io/fs"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
)

// mostMapWait is how long a page's messages are held back while a source map is read, so that the first
// frames have the same labels as the rest. The map of a bundle with an engine in it takes less than
// half of this, and the window takes a game to hang only after twice as long.
const mostMapWait = time.Second

// namer finds the places of one load of a live page. It is safe for concurrent use.
type namer struct {
	wait time.Duration
	// mapped may have to fetch. served never does, and gives a place as the stack has it.
	mapped, served placeFinder
	// busy is full while mapped is in use.
	busy chan struct{}
}

// newNamer fetches nothing yet.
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

// withPlaces does without the maps if they are slow to come, and does not wait again while they are still being read.
// So work may run twice at once.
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
