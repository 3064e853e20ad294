package native

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Most games draw through helper functions:
//
//	10  void draw_box(float x) { SDL_RenderFillRect(...); }
//	20  draw_box(player.x);
//	21  for (...) draw_box(enemies[i].x);
//
// Line 10 draws everything, so reporting it would not help. A draw call's origin is therefore the list of all the
// game's own lines on its call stack: here 10 and 20, or 10 and 21. Each origin has its own series. The report names
// the innermost line that distinguishes an origin from the others: here 20 or 21.
//
// The probe reads only the 16 innermost stack frames, and the lines need debug information (-g) in the program itself.
// Without lines, the report names the draw function and the binary.

// mostStacks limits the cache of call stacks. One scene has far fewer, unless it draws recursively.
const mostStacks = 1 << 16

// systemSources are the folders of code that is compiled into a game but is not the author's, such as std::for_each.
var systemSources = []string{"/usr/include/", "/usr/local/include/", "/usr/lib/", "/rustc/", "/rust/deps/"}

// origin is where some draw calls come from.
type origin struct {
	key       string  // It is the same in every run.
	binary    string  // This program or library makes the calls.
	outermost *caller // It is nil if no line of the game's own is known.
}

// caller is one line of an origin. Two origins share a caller if their lines are the same from the draw call out to
// that line.
type caller struct {
	line  probe.Site
	inner *caller // This is the next line towards the draw call. It is nil for the innermost line.
	// isShared marks this line as part of a shared helper. It is set once two of its callers draw different things in
	// one frame.
	isShared bool
}

// where returns the innermost line that distinguishes this origin from the others. Without debug information, it
// returns the binary.
func (o *origin) where(function string) probe.Site {
	c := o.outermost
	if c == nil {
		return probe.Site{URL: o.binary, Callee: function}
	}
	for c.inner != nil && !c.inner.isShared {
		c = c.inner
	}
	found := c.line
	found.Callee = function
	if c.inner != nil {
		found.Callee = c.inner.line.Function
	}
	return found
}

// markSharedHelpers sets isShared, given the blocks of one frame. A line is not marked if its callers draw the same
// numbers, as two render passes over one scene do. Nor is it marked if its callers never draw in the same frame.
func markSharedHelpers(drawn []*block) {
	hashes := map[*caller]uint64{}
	for _, b := range drawn {
		if b.origin == nil || b.origin.outermost == nil {
			continue
		}
		hash := hashOf(b.values)
		for c := b.origin.outermost; c.inner != nil; c = c.inner {
			hashes[c] += hash
		}
	}
	otherCallersHash := map[*caller]uint64{}
	for c, hash := range hashes {
		if other, ok := otherCallersHash[c.inner]; ok && other != hash {
			c.inner.isShared = true
		}
		otherCallersHash[c.inner] = hash
	}
}

// hashOf is FNV-1a, applied to one float at a time instead of one byte.
func hashOf(values []float32) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211
	hash := uint64(basis)
	for _, value := range values {
		hash = (hash ^ uint64(math.Float32bits(value))) * prime
	}
	return hash
}

// originCache finds the origins of one process's draw calls, and remembers them.
type originCache struct {
	addresses addressResolver
	lines     *lineCache // It is nil for a live game, which must not wait for debug information to be read.

	byStack map[uint64]*origin
	byKey   map[string]*origin
	callers map[caller]*caller
}

func newOriginCache(pid int64, lines *lineCache) *originCache {
	return &originCache{
		addresses: addressResolver{pid: pid}, lines: lines,
		byStack: map[uint64]*origin{}, byKey: map[string]*origin{}, callers: map[caller]*caller{},
	}
}

func (b *originCache) beginFrame() {
	b.addresses.isFresh = false
	if len(b.byStack) > mostStacks {
		clear(b.byStack) // This is safe, because the probe sends each stack again in every frame.
	}
}

func (b *originCache) originOf(c call) *origin {
	if known := b.byStack[c.stack]; known != nil {
		return known
	}
	addresses := c.returnAddresses()
	direct := b.addresses.siteOf(addresses[0])
	lines := b.ownLines(addresses, direct.path)
	// Key by source lines where possible. A compiler that unrolls a loop gives one call many addresses.
	var key strings.Builder
	if len(lines) == 0 || lines[0].binary != direct.path {
		fmt.Fprintf(&key, "%s+%x", direct.path, direct.offset)
	}
	for _, line := range lines {
		fmt.Fprintf(&key, " %s:%d:%d", line.URL, line.Line, line.Column)
	}
	found := b.byKey[key.String()]
	if found == nil {
		found = &origin{key: key.String(), binary: direct.path, outermost: b.callersOf(lines)}
		b.byKey[found.key] = found
	}
	b.byStack[c.stack] = found
	return found
}

// callersOf links lines, innermost first, into a chain of callers. It returns the outermost caller.
func (b *originCache) callersOf(lines []sourceLine) (last *caller) {
	for _, line := range lines {
		next := caller{line: line.Site, inner: last}
		if b.callers[next] == nil {
			b.callers[next] = new(next)
		}
		last = b.callers[next]
	}
	return last
}

// ownLines returns the author's lines on a stack, innermost first. A line counts as the author's if its source file is
// on this machine. That excludes an interpreter or an engine that shipped with debug information. If no source file is
// found, it returns the lines of the binary that makes the draw call.
func (b *originCache) ownLines(addresses []uint64, binary string) (own []sourceLine) {
	if b.lines == nil {
		return nil
	}
	var lines []sourceLine
	for _, address := range addresses {
		lines = append(lines, b.lines.linesAt(b.addresses.siteOf(address))...)
	}
	lines = slices.DeleteFunc(lines, isSystemLine)
	hasSource := slices.ContainsFunc(lines, func(line sourceLine) bool { return line.hasSource })
	for _, line := range lines {
		isOwn := line.hasSource || !hasSource && line.binary == binary
		// Keep one line per function, so that every depth of a recursion has the same origin.
		if isOwn && !slices.ContainsFunc(own, line.isInFunctionOf) {
			own = append(own, line)
		}
	}
	return own
}

func isSystemLine(line sourceLine) bool {
	return slices.ContainsFunc(systemSources, func(folder string) bool { return strings.HasPrefix(line.URL, folder) })
}

func (l sourceLine) isInFunctionOf(other sourceLine) bool {
	return l.functionEntry != 0 && l.functionEntry == other.functionEntry && l.binary == other.binary
}
