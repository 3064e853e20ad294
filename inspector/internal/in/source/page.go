package source

import "github.com/loopscope/loopscope/inspector/internal/in/code"

// Page has the controls that exist only for a web page in a browser that we started. No method blocks.
type Page interface {
	// SetPatch reloads the page, and applies edits to its scripts as they are served. With no edits, it removes the
	// patch.
	SetPatch(edits []code.Edit)
	// IsPatched reports whether a patch is applied. It becomes false when one of the patched files changes.
	IsPatched() bool
	// GoBack reloads the page, plays it to a frame of its present run, and pauses it. It takes the frame's Index.
	GoBack(frame int64)
}

// page returns nil if the game is not a web page that we started.
func (s *Attached) page() Page {
	page, _ := s.launcher.(Page)
	return page
}
