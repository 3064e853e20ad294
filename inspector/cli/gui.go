//go:build cgo && !nogui

package cli

import (
	"context"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window"
)

// showWindow is the commands' only link to giu. With a length of 0, the window stays open.
func showWindow(ctx context.Context, s *session.Session, length time.Duration) error {
	leaveOwnConsole()
	return window.Show(ctx, s, window.Options{Duration: length})
}
