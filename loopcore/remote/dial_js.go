package remote

import "github.com/coder/websocket"

// dialOptions has nothing to choose, as the browser makes the connection.
func dialOptions() *websocket.DialOptions { return nil }
