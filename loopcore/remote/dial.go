//go:build !js

package remote

import (
	"net/http"

	"github.com/coder/websocket"
)

// dialOptions allows no proxy and no redirect, so traffic stays on loopback.
func dialOptions() *websocket.DialOptions {
	return &websocket.DialOptions{HTTPClient: &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}
