//go:build cgo && !nogui

package cli

import (
	"context"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/inspector/internal/window"
)

// showWindow opens the window, and closes it after length, unless that is 0. It is the only function in this package
// that depends on giu.
func showWindow(ctx context.Context, s *session.Session, length time.Duration) error {
	leaveOwnConsole()
	return window.Show(ctx, s, window.Options{Duration: length})
}
