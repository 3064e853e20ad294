//go:build !cgo || nogui

package cli

import (
	"context"
	"errors"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/session"
)

func showWindow(context.Context, *session.Session, time.Duration) error {
	return errors.New("this build has no window, as it was made without cgo or with -tags nogui; " +
		`"make run" builds one that has, and "loopscope run" needs none`)
}
