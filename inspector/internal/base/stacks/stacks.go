// Package stacks holds the stack traces that were sampled during a late frame, for both pages and programs. A probe
// builds a Profile for each late frame and encodes it into Report.Stacks. Package judge/sampled decodes it and names
// the cause.
//
// It imports loopcore and base/readable only.
package stacks

import (
	"cmp"
	"fmt"
	"slices"
)

// Spent says what a game spent time on. It is empty if that is unknown.
type Spent string

// These values appear in a finding's JSON, except Browser and Picture.
const (
	Computing   Spent = "computing"
	File        Spent = "file"
	Waiting     Spent = "waiting"
	Garbage     Spent = "garbage"
	Shader      Spent = "shader" // This includes uploading a texture.
	Descheduled Spent = "descheduled"
	// Browser is a page's time outside its scripts. The samples do not tell whether the browser worked or waited.
	Browser Spent = "browser"
	// Picture is the time that loopscope took to read the game's picture.
	Picture Spent = "picture"
)

// Detail is a subcategory of Spent, such as what the game was waiting for.
type Detail string

// Texture is a detail of Shader. The others are details of Waiting.
const (
	Texture Detail = "texture"
	Display Detail = "display" // The game waited in a present call, for the GPU or for vsync.
	Driver  Detail = "driver"  // The game waited in any other call into the graphics driver.
	Thread  Detail = "thread"
	Sleep   Detail = "sleep"
	Socket  Detail = "socket" // This includes pipes, terminals and devices.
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

// String returns words that can follow a duration, as in "200 ms collecting garbage".
func (a Activity) String() string {
	return cmp.Or(activityTexts[a], activityTexts[Activity{Spent: a.Spent}], "unknown")
}

// Owner says whose code a function is.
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
	// Binary is the file name of the program or shared library that contains the function.
	Binary string `json:"binary,omitempty"`
	// Address is set for a function with no name. It is the function's start in its binary, in the form that addr2line
	// takes.
	Address uint64 `json:"address,omitempty"`
	Owner   Owner  `json:"owner"`
	// Language is set for a script that an interpreter runs.
	Language   string `json:"language,omitempty"`
	IsMinified bool   `json:"minified,omitempty"`
}

// Probe stands for all of loopscope's own code in a game.
var Probe = Function{Name: "loopscope's probe", Owner: System}

// Label returns the function's name. For stripped code, it returns the binary and address, such as "game+0x1a40".
func (f Function) Label() string {
	if f.Name == "" && f.Address > 0 {
		return fmt.Sprintf("%s+%#x", f.Binary, f.Address)
	}
	return cmp.Or(f.Name, f.Binary)
}

// Place returns where the function is defined, such as "game.c:9". Without a line, it returns the file or binary of a
// named function, or else "".
func (f Function) Place() string {
	switch {
	case f.File != "" && f.Line > 0:
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	case f.Name != "":
		return cmp.Or(f.File, f.Binary)
	}
	return ""
}

// String returns the label and the place, such as "rebuild_navmesh (game.c:9)".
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

// Allocator is a function that allocates memory. Share is its fraction of all the allocated bytes.
type Allocator struct {
	Function Function `json:"function"`
	Share    float64  `json:"share"`
}

// Profile is what was sampled in one frame.
type Profile struct {
	// Samples are in time order, and cover the frame from its start with no gaps.
	Samples []Sample
	// Usual is the average of some earlier frames that were on time. Its samples are in no particular order.
	Usual []Sample
	// Allocators lists the functions that have allocated most in the run so far, largest first. Most frames have none.
	Allocators []Allocator
}

// DeepestOwn returns the index of the innermost function in a stack that the game's author wrote, or -1.
func DeepestOwn(stack []Function) int {
	for i, f := range slices.Backward(stack) {
		if f.Owner == Author {
			return i
		}
	}
	return -1
}
