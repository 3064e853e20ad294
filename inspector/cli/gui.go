//go:build cgo && !nogui

package cli

import _ "github.com/loopscope/loopscope/inspector" // the only link to giu; it sets session.Window
