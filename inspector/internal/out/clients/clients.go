// Package clients holds the one-file clients that "loopscope client" writes. Each connects a C, C++ or Godot game to
// the inspector, using the protocol over plain TCP. The package imports nothing else from loopscope.
package clients

import (
	_ "embed" // The clients are part of the program.
	"strings"
)

var (
	//go:embed files/loopscope.h
	cHeader string
	// godotSource is the template for both Godot scripts, written with Godot 4's names. A line "#if godot3" or "#if
	// godot4" starts a part for that version only, which runs to the next "#if" or "#end".
	//go:embed files/godot.gd
	godotSource string
)

// godot3Names turns Godot 4's names into Godot 3's.
var godot3Names = strings.NewReplacer(
	"Array[PackedByteArray]", "Array",
	"Array[String]", "Array",
	"Array[Dictionary]", "Array",
	"PackedByteArray", "PoolByteArray",
	"PackedStringArray", "PoolStringArray",
	".is_empty()", ".empty()",
	".is_valid_int()", ".is_valid_integer()",
	".to_utf8_buffer()", ".to_utf8()",
	`",".join(items)`, `items.join(",")`,
	`" ".unicode_at(0)`, `ord(" ")`,
	"String.chr(", "char(",
	"Engine.max_fps", "Engine.target_fps",
	"Engine.physics_ticks_per_second", "Engine.iterations_per_second",
	"Time.get_ticks_usec", "OS.get_ticks_usec",
	"process_mode = Node.PROCESS_MODE_ALWAYS", "pause_mode = PAUSE_MODE_PROCESS",
	"TYPE_FLOAT", "TYPE_REAL",
	"TYPE_STRING, TYPE_STRING_NAME", "TYPE_STRING",
	"(value: Variant)", "(value)",
)

// Client is one source file for a game to add to its project.
type Client struct {
	Name   string // The user asks for it by this name.
	Source string
}

// All returns every client.
func All() []Client {
	return []Client{
		{Name: "c", Source: cHeader},
		{Name: "godot3", Source: godot3Names.Replace(godotLines("godot3"))},
		{Name: "godot4", Source: godotLines("godot4")},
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

// godotLines returns godotSource without the parts that are for the other Godot version.
func godotLines(client string) string {
	var script strings.Builder
	isWanted := true
	for line := range strings.Lines(godotSource) {
		switch text := strings.TrimSpace(line); {
		case strings.HasPrefix(text, "#if "):
			isWanted = text == "#if "+client
		case text == "#end":
			isWanted = true
		case isWanted:
			script.WriteString(line)
		}
	}
	return script.String()
}
