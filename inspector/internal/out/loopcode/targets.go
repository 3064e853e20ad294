package loopcode

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

// Target is what a game is written in: a language, or an engine that has its own loop.
type Target struct {
	Name, Title string

	language Language
	engine   func(*snippet) // It is nil for a language.
	// programs has the names of commands that run such games, without any version suffix.
	programs []string
}

// Targets lists every supported language and engine.
func Targets() []Target {
	return []Target{
		{Name: "js", Title: "JavaScript", language: JS},
		{Name: "lua", Title: "Lua, for LÖVE", language: Lua, programs: []string{"love", "lua"}},
		{Name: "c", Title: "C", language: C},
		{Name: "python", Title: "Python", language: Python, programs: []string{"python", "pgzrun"}},
		{Name: "godot", Title: "Godot 4", engine: godot4, programs: []string{"godot"}},
		{Name: "godot3", Title: "Godot 3", engine: godot3, programs: []string{"godot3"}},
		{Name: "unity", Title: "Unity", engine: unity},
		{Name: "bevy", Title: "Bevy", engine: bevy, programs: []string{"cargo"}},
		{Name: "phaser", Title: "Phaser", engine: phaser},
		{Name: "ebitengine", Title: "Ebitengine", engine: ebitengine, programs: []string{"go"}},
	}
}

// Names lists the targets' names.
func Names() (names []string) {
	for _, t := range Targets() {
		names = append(names, t.Name)
	}
	return names
}

// Find returns the target with the given name or title, ignoring case.
func Find(name string) (Target, error) {
	for _, t := range Targets() {
		if strings.EqualFold(name, t.Name) || strings.EqualFold(name, t.Title) {
			return t, nil
		}
	}
	return Target{}, fmt.Errorf("there is no code for %.40q; there is for %s", name, readable.List(Names()))
}

// ForCommand guesses a game's language or engine from the command line that starts it.
func ForCommand(words []string) (found Target, ok bool) {
	for _, word := range words {
		// A version may follow the program's name, as in python3.12 and Godot_v4.4.
		name := strings.ToLower(filepath.Base(word))
		isIt := func(program string) bool {
			rest, starts := strings.CutPrefix(name, program)
			return starts && (rest == "" || strings.ContainsAny(rest[:1], "0123456789-_."))
		}
		// Search backwards, so that "godot3" matches before the more general "godot".
		for _, t := range slices.Backward(Targets()) {
			if slices.ContainsFunc(t.programs, isIt) {
				return t, true
			}
		}
	}
	return Target{}, false
}

// IsEngine reports whether the target is an engine. An engine gets settings in place of a loop.
func (t Target) IsEngine() bool { return t.engine != nil }

// Code returns the text to paste.
func (t Target) Code(s loopcore.Settings) (string, error) {
	if s.Loop != "fixed" && s.Loop != "smooth" {
		return "", fmt.Errorf("the %s loop is there to learn from, and not to ship; choose the loop smooth or fixed", s.Loop)
	}
	if t.IsEngine() {
		written := snippet{Settings: s}
		t.engine(&written)
		return written.text.String(), nil
	}
	loop, _ := Of(s, Unused{Slow: s.Slow == 1})
	return loop.Program(t.language), nil
}

// Command returns the "loopscope code" command line that prints the code for these settings.
func Command(target string, settings loopcore.Patch) string {
	words := []string{"loopscope", "code", target}
	usual := loopcore.Defaults().Patch()
	usual["fps"] = "0" // The code command has no frame rate cap by default.
	for _, key := range Keys {
		if text, given := settings[key]; given && text != usual[key] {
			words = append(words, "--"+strings.ReplaceAll(key, "_", "-"), text)
		}
	}
	return strings.Join(words, " ")
}

// Keys lists the settings that change the code.
var Keys = []string{"loop", "step", "blend", "fps", "slow", "max_frame", "max_updates", "sync", "queue"}
