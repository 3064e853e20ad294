package remote

import "github.com/coder/websocket"

// dialOptions returns no options, because the browser makes the connection.
func dialOptions() *websocket.DialOptions { return nil }
