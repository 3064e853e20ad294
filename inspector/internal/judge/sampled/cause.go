package sampled

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file names the sampled cause of a group of stalls, and gives its cure.

// leastReportedShare is the smallest share of time that is worth printing. It is about the sampling error in a stall of
// a dozen samples.
const leastReportedShare = 0.08

// Function is a function of the game, as a finding reports it. Users rely on its JSON fields, so they must not change.
type Function struct {
	Name string `json:"name"` // For stripped code, this is the name of the program or library.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func functionOf(f stacks.Function) Function {
	return Function{Name: f.Label(), File: f.File, Line: f.Line}
}

// Cause is what the stack traces show about a group of stalls.
type Cause struct {
	lost     *Lost
	activity stacks.Activity
	// dominant lists the functions that each account for over half of the lost time, outermost first.
	dominant []stacks.Function
	// authorIndex is the index in dominant of the author's innermost function, or -1.
	authorIndex int
	allocators  []stacks.Allocator
}

// CauseOf finds the cause of a group of stalls, given the lost time of each stall.
func CauseOf(lost []*Lost, isMachinesFault bool, allocators []stacks.Allocator) Cause {
	c := Cause{lost: sumOf(lost), activity: stacks.Activity{Spent: stacks.Descheduled}, authorIndex: -1}
	if isMachinesFault {
		return c
	}
	c.activity = c.lost.activity()
	c.dominant = c.lost.dominant(c.lost.stack)
	c.authorIndex = stacks.DeepestOwn(c.dominant)
	if c.lost.spentOn(stacks.Garbage) >= sameCauseShare*c.lost.gameMS() {
		c.allocators = allocators
	}
	return c
}

// TimeIn returns how many ms of a stall this cause explains. The stall may be longer, if the machine was also busy.
func (c Cause) TimeIn(stall *Lost) float64 {
	if c.activity.Spent == stacks.Descheduled {
		return stall.spentOn(stacks.Descheduled)
	}
	return stall.gameMS()
}

// library returns the innermost library or stripped program that accounts for most of the lost time, or "".
func (c Cause) library() string {
	for _, f := range slices.Backward(c.lost.stack) {
		isStripped := f.Owner == stacks.Author && f.Name == ""
		if (f.Owner == stacks.Library || isStripped) && c.lost.binaries[f.Binary] > dominantShare*c.lost.inFunctions() {
			return f.Binary
		}
	}
	return ""
}

func (c Cause) blamesAllocator() bool {
	return c.activity.Spent == stacks.Garbage && len(c.allocators) > 0
}

// isPage reports whether the stalls are from a browser game. Only a program's functions have a Binary or a Language.
func (c Cause) isPage() bool {
	return !slices.ContainsFunc(c.lost.stack, func(f stacks.Function) bool { return f.Binary != "" || f.Language != "" })
}

// culprit returns the function to blame, or nil. It also returns the end of the headline, such as " in `load`,
// game.c:9".
func (c Cause) culprit() (function *Function, where string) {
	if c.activity.Spent == stacks.Descheduled || isBetweenFrames(c.activity) {
		return nil, ""
	}
	if c.blamesAllocator() {
		top := c.allocators[0].Function
		return new(functionOf(top)), "; " + top.String() + " allocates most"
	}
	if c.authorIndex >= 0 && c.dominant[c.authorIndex].Name != "" {
		f := c.dominant[c.authorIndex]
		return new(functionOf(f)), " in " + quoted(f)
	}
	if library := c.library(); library != "" {
		return &Function{Name: library}, " in " + library
	}
	if len(c.dominant) > 0 && c.dominant[len(c.dominant)-1].Name != "" {
		f := c.dominant[len(c.dominant)-1]
		return new(functionOf(f)), " in " + quoted(f)
	}
	return nil, ""
}

// quoted formats a function for a headline, such as "`rebuild_navmesh`, game.c:9".
func quoted(f stacks.Function) string {
	switch {
	case f.Language != "" && f.File == "":
		return f.Name // This is a placeholder for the whole script, such as "Lua script".
	case f.Place() == "":
		return "`" + f.Label() + "`"
	}
	return "`" + f.Label() + "`, " + f.Place()
}

// Headline returns the cause in one phrase, such as "computing in `rebuild_navmesh`, game.c:9".
func (c Cause) Headline() string {
	_, where := c.culprit()
	return c.activity.String() + where
}

// Blame is the part of a hitch finding that names its cause. Users rely on its JSON fields, so they must not change.
type Blame struct {
	Function *Function  `json:"function,omitempty"`
	Stack    []Function `json:"stack,omitempty"` // The innermost function is first.
	Spent    string     `json:"spent,omitempty"`
}

// Blame returns the cause for the JSON output, and a label of a few words.
func (c Cause) Blame() (b Blame, label string) {
	if c.activity.Spent != stacks.Browser {
		b.Spent = string(c.activity.Spent)
	}
	for _, function := range slices.Backward(c.dominant) {
		b.Stack = append(b.Stack, functionOf(function))
	}
	b.Function, _ = c.culprit()
	if b.Function != nil {
		return b, b.Function.Name
	}
	return b, c.activity.String()
}

// Explain gives the cause and its cure, in sentences.
func (c Cause) Explain() (cause, advice string) {
	if c.activity.Spent == stacks.Descheduled {
		cause = fmt.Sprintf("For %.0f%% of the lost time, the system did not let the game run. That is the machine's fault, and not the game's.",
			100*c.lost.spentOn(stacks.Descheduled)/c.lost.Total())
		return cause, "Close other programs, or measure on a quieter machine. If the game has more busy threads than there are cores, start fewer."
	}
	sentences := []string{c.script(), c.callers(), c.usualTime(), c.callee(), c.allocation()}
	if c.blamesAllocator() {
		sentences = []string{c.allocation()}
	}
	sentences = slices.DeleteFunc(sentences, func(s string) bool { return s == "" })
	// A single share would only repeat the headline, so print it only if there is nothing else to say.
	if shares := c.shares(); len(shares) > 1 || len(sentences) == 0 {
		sentences = append(sentences, "The lost time was "+readable.List(shares)+".")
	}
	advice = cmp.Or(cures[c.activity], cures[stacks.Activity{Spent: c.activity.Spent}])
	if c.isPage() {
		advice = cmp.Or(pageCures[c.activity], advice)
	}
	return strings.Join(sentences, " "), advice
}

func (c Cause) shares() (parts []string) {
	for _, a := range c.lost.byTime() {
		if share := c.lost.activities[a] / c.lost.Total(); share >= leastReportedShare || a.Spent == stacks.Garbage && share >= leastReportedShare/4 {
			parts = append(parts, fmt.Sprintf("%.0f%% %s", 100*share, a))
		}
	}
	return parts
}

func (c Cause) callers() string {
	// More callers would turn the sentence into a stack trace. The JSON and the flame chart list them all.
	const mostCallers = 3
	if c.authorIndex < 0 {
		return ""
	}
	if f := c.dominant[c.authorIndex]; f.Name == "" {
		return fmt.Sprintf("%s has no name for the function, which is at %#x. Build it with -g, and do not strip it.", f.Binary, f.Address)
	}
	if f := c.dominant[c.authorIndex]; f.IsMinified {
		return f.File + " is minified. Build it with a source map, to get your own names and lines."
	}
	var names []string
	for _, f := range slices.Backward(c.dominant[:c.authorIndex]) {
		if f.Owner == stacks.Author && f.Name != "" && (f.Language == "" || f.File != "") && len(names) < mostCallers {
			names = append(names, f.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return c.dominant[c.authorIndex].Name + " is called from " + strings.Join(names, ", from ") + "."
}

// usualTime returns a sentence if the blamed function also runs in normal frames, and only took longer this time. The
// real cause may then lie elsewhere. Otherwise it returns "".
func (c Cause) usualTime() string {
	if c.authorIndex < 0 {
		return ""
	}
	f := c.dominant[c.authorIndex]
	// If the function's normal time is under this share of its lost time, it did new work, and was not merely slower.
	const leastUsualShare = 0.25
	if c.lost.usual[f] < leastUsualShare*c.lost.functions[f] {
		return ""
	}
	return fmt.Sprintf("%s runs in usual frames too, and took %.1f times as long in these.", f.Label(), 1+c.lost.functions[f]/c.lost.usual[f])
}

// callee returns a sentence naming the library function in which the blamed function spent most of the time, or "".
func (c Cause) callee() string {
	if c.authorIndex < 0 {
		return ""
	}
	for _, f := range c.dominant[c.authorIndex+1:] {
		// An absolute path is a system library's source. It is long and does not help, so leave it out.
		if strings.HasPrefix(f.File, "/") {
			return "Most of the time is inside " + f.Label() + "."
		}
		if f.Name != "" {
			return "Most of the time is inside " + f.String() + "."
		}
	}
	if library := c.library(); c.dominant[c.authorIndex].Name != "" && library != "" && library != c.dominant[c.authorIndex].Binary {
		return "Most of the time is inside " + library + "."
	}
	return ""
}

func (c Cause) script() string {
	switch {
	case c.authorIndex < 0 || c.dominant[c.authorIndex].Language == "":
		return ""
	case c.dominant[c.authorIndex].File == "":
		return "The samples do not tell which function of the script it is."
	case c.activity.Spent == stacks.Computing && c.callee() == "":
		return "The time is in " + c.dominant[c.authorIndex].Language + " script, or in its garbage collector."
	}
	return ""
}

func (c Cause) allocation() string {
	var parts []string
	for _, a := range c.allocators {
		if a.Share >= leastReportedShare || len(parts) == 0 {
			parts = append(parts, fmt.Sprintf("%s allocates %.0f%%", a.Function, 100*a.Share))
		}
	}
	if len(parts) > 0 {
		return "Of all the bytes, " + readable.List(parts) + ". A small function may be counted in its caller."
	}
	if c.activity.Spent == stacks.Garbage && c.isPage() {
		return "Pause the game to see what allocates most, as finding that out takes a full collection."
	}
	return ""
}

var cures = map[stacks.Activity]string{
	{Spent: stacks.Computing}: "Make that work quicker, do a part of it in each frame, or move it to another thread.",
	{Spent: stacks.File}: "Read or write the file on another thread. " +
		"For a save, copy the state in the frame, and write the copy later.",
	{Spent: stacks.Waiting}:                       "Do not wait in the game loop: start the job, go on drawing, and look for its result in later frames.",
	{Spent: stacks.Waiting, Detail: stacks.Sleep}: "Take that sleep out of the game loop. To delay something, note when it is due, and go on drawing.",
	{Spent: stacks.Waiting, Detail: stacks.Thread}: "Hold locks briefly, and poll for the other thread's result in place of waiting for it. " +
		"Only the drawing thread is sampled, so look at what the other thread did then.",
	{Spent: stacks.Waiting, Detail: stacks.Display}: "Draw less in those frames. If they are like the others, look at the compositor, " +
		"and at what else the machine was doing.",
	{Spent: stacks.Waiting, Detail: stacks.Driver}:  "Draw less, or ask the GPU for that result a few frames later. The call waits until the GPU has caught up.",
	{Spent: stacks.Waiting, Detail: stacks.Request}: "Use fetch, and go on drawing until its answer comes. Or load that before play starts.",
	{Spent: stacks.Waiting, Detail: stacks.Idle}:    "Draw less, or close other programs, as the page's own scripts were not running then.",
	{Spent: stacks.Garbage}:                         "Allocate less during play: keep objects and arrays, and use them again. Do not force a collection during play.",
	{Spent: stacks.Shader}:                          "Compile each shader while the game loads, and draw with it once then.",
	{Spent: stacks.Shader, Detail: stacks.Texture}: "Upload textures while the game loads, or a small part of one in each frame. " +
		"Smaller or compressed textures are quicker.",
	{Spent: stacks.Browser}: "Record those frames in the browser's Performance panel. " +
		"The time may be in layout, painting, storage, or a wait for the GPU.",
}

// pageCures replace the entries of cures for a browser game.
var pageCures = map[stacks.Activity]string{
	{Spent: stacks.Computing}: "Make that work quicker, do a part of it in each frame, or move it to a worker.",
	{Spent: stacks.File}:      "Save less at once, or use IndexedDB, as localStorage and cookies block the page.",
	{Spent: stacks.Shader}:    "Compile each shader while the game loads, and draw with it once then. In three.js, call renderer.compile.",
}
