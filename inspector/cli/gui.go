//go:build cgo && !nogui

package cli

// This is the only link to giu. It sets session.Window.
import _ "github.com/loopscope/loopscope/inspector"
