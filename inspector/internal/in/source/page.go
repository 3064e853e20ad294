package source

import "github.com/loopscope/loopscope/inspector/internal/in/code"

// Page is what can be done with a page in a browser of ours, and with no other game. No method waits.
type Page interface {
	// SetPatch reloads the page with edits to its scripts as they are served, or with none.
	SetPatch(edits []code.Edit)
	// IsPatched turns false by itself if a file of the patch has changed.
	IsPatched() bool
	// GoBack reloads the page, plays it to a frame of its present run, and pauses it. It takes the frame's Index.
	GoBack(frame int64)
}

// page is nil for any other game.
func (s *Attached) page() Page {
	page, _ := s.launcher.(Page)
	return page
}
