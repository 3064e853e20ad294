// Package clients holds the single files that connect a game in another language
// to the inspector, over the protocol's plain TCP. It imports nothing of ours.
package clients

import _ "embed" // The clients are part of the program.

var (
	//go:embed files/loopscope.h
	cHeader string
	//go:embed files/godot3.gd
	godot3Autoload string
	//go:embed files/godot4.gd
	godot4Autoload string
)

// Client is one file for a game to take into its own source.
type Client struct {
	Name   string // The user asks for it by this name.
	Source string
}

// All returns every client.
func All() []Client {
	return []Client{
		{Name: "c", Source: cHeader},
		{Name: "godot3", Source: godot3Autoload},
		{Name: "godot4", Source: godot4Autoload},
	}
}

// Find returns the client of that name, if there is one.
func Find(name string) (Client, bool) {
	for _, client := range All() {
		if client.Name == name {
			return client, true
		}
	}
	return Client{}, false
}
