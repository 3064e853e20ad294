// Package stacks holds the call stacks that were sampled in a late frame, for every
// kind of game. It imports loopcore and base/readable only.
package stacks

import (
	"cmp"
	"fmt"
	"slices"
)

// Spent is what a game's time went on. It is empty where that is not known.
type Spent string

// A finding's JSON has these, but for Browser and Picture.
const (
	Computing   Spent = "computing"
	File        Spent = "file"
	Waiting     Spent = "waiting"
	Garbage     Spent = "garbage"
	Shader      Spent = "shader" // Uploading a texture is this too.
	Descheduled Spent = "descheduled"
	// Browser is a page's time outside its scripts. The samples do not tell whether the browser worked or waited.
	Browser Spent = "browser"
	// Picture is the time that loopscope took to read the game's picture.
	Picture Spent = "picture"
)

// Detail narrows a Spent down.
type Detail string

// Texture is for Shader, and the rest are for Waiting.
const (
	Texture Detail = "texture"
	Display Detail = "display" // This is in a present, where a game waits for the graphics card or the display.
	Driver  Detail = "driver"  // This is in any other call of the graphics driver.
	Thread  Detail = "thread"
	Sleep   Detail = "sleep"
	Socket  Detail = "socket" // This is also a pipe, a terminal or a device.
	Process Detail = "process"
	Request Detail = "request"
	Dialog  Detail = "dialog"
	Idle    Detail = "idle" // A page had nothing to do, and was given no frame.
)

// Activity is what a game was doing.
type Activity struct {
	Spent  Spent  `json:"spent,omitempty"`
	Detail Detail `json:"detail,omitempty"`
}

var activityTexts = map[Activity]string{
	{Spent: Computing}:   "computing",
	{Spent: File}:        "reading or writing a file",
	{Spent: Waiting}:     "waiting",
	{Waiting, Display}:   "waiting for the graphics card or the display",
	{Waiting, Driver}:    "waiting for the graphics card",
	{Waiting, Thread}:    "waiting for a lock or another thread",
	{Waiting, Sleep}:     "sleeping",
	{Waiting, Socket}:    "waiting for a socket, a pipe or a device",
	{Waiting, Process}:   "waiting for another process",
	{Waiting, Request}:   "waiting for a synchronous request",
	{Waiting, Dialog}:    "waiting for a dialog",
	{Waiting, Idle}:      "waiting for the browser's next frame",
	{Spent: Garbage}:     "collecting garbage",
	{Spent: Shader}:      "compiling a shader",
	{Shader, Texture}:    "uploading a texture",
	{Spent: Descheduled}: "without the CPU",
	{Spent: Browser}:     "in the browser's own work",
	{Spent: Picture}:     "taking loopscope's picture",
}

// String follows a time, as in "200 ms collecting garbage".
func (a Activity) String() string {
	return cmp.Or(activityTexts[a], activityTexts[Activity{Spent: a.Spent}], "unknown")
}

// Owner is whose code a function is.
type Owner string

// The owners.
const (
	Author  Owner = "author"
	Library Owner = "library" // This is an engine, a library or a driver.
	System  Owner = "system"  // This is the C library, the browser or loopscope's probe.
)

// Function is one level of a call stack.
type Function struct {
	Name string `json:"name,omitempty"` // It is empty in stripped code.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"` // The function is defined here.
	// Binary is the file name of its program or shared library.
	Binary string `json:"binary,omitempty"`
	// Address is where a function with no name starts in its binary, as addr2line takes it.
	Address uint64 `json:"address,omitempty"`
	Owner   Owner  `json:"owner"`
	// Language is set for a script that an interpreter runs.
	Language   string `json:"language,omitempty"`
	IsMinified bool   `json:"minified,omitempty"`
}

// Probe stands for all of loopscope's own code in a game.
var Probe = Function{Name: "loopscope's probe", Owner: System}

// Label is the name, or for stripped code such as "game+0x1a40".
func (f Function) Label() string {
	if f.Name == "" && f.Address > 0 {
		return fmt.Sprintf("%s+%#x", f.Binary, f.Address)
	}
	return cmp.Or(f.Name, f.Binary)
}

// Place is such as "game.c:9", or else the binary of a function that has a name. It may be empty.
func (f Function) Place() string {
	switch {
	case f.File != "" && f.Line > 0:
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	case f.Name != "":
		return cmp.Or(f.File, f.Binary)
	}
	return ""
}

// String is such as "rebuild_navmesh (game.c:9)".
func (f Function) String() string {
	if f.Place() == "" {
		return f.Label()
	}
	return f.Label() + " (" + f.Place() + ")"
}

// Sample is a stretch of time with one call stack.
type Sample struct {
	MS float64
	Activity
	Stack []Function // The outermost comes first.
}

func (s Sample) isLike(other Sample) bool {
	return s.Activity == other.Activity && slices.Equal(s.Stack, other.Stack)
}

// Allocator is a function that allocates, with its share of all the bytes.
type Allocator struct {
	Function Function `json:"function"`
	Share    float64  `json:"share"`
}

// Profile is what was sampled in one frame.
type Profile struct {
	// Samples follow one another from the frame's start.
	Samples []Sample
	// Usual is the mean of some frames before it that were on time. Its order means nothing.
	Usual []Sample
	// Allocators is of the run so far, the one that allocates most first. Few frames have it.
	Allocators []Allocator
}

// DeepestOwn returns the place in a stack of the author's innermost function, or -1.
func DeepestOwn(stack []Function) int {
	for i, f := range slices.Backward(stack) {
		if f.Owner == Author {
			return i
		}
	}
	return -1
}
