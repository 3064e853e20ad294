package native

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// Most games draw through helpers:
//
//	10  void draw_box(float x) { SDL_RenderFillRect(...); }
//	20  draw_box(player.x);
//	21  for (...) draw_box(enemies[i].x);
//
// Line 10 draws everything, so it names nothing. A draw call's origin is therefore all
// the game's own lines on its call stack: here 10 and 20, or 10 and 21. Each origin has
// its own series, and is named by the line at which it parts from the others.

// mostStacks is far more call stacks than one scene has, unless it draws by recursion.
const mostStacks = 1 << 16

// systemSources hold code that is compiled into a game but is not its own, such as std::for_each.
var systemSources = []string{"/usr/include/", "/usr/local/include/", "/usr/lib/", "/rustc/", "/rust/deps/"}

// origin is where some draw calls come from.
type origin struct {
	key       string  // It is the same in every run.
	binary    string  // This program or library makes the calls.
	outermost *caller // It is nil if no line of the game's own is known.
}

// caller is one line of an origin. Origins share a caller as long as they agree from the draw call outwards.
type caller struct {
	line  probe.Site
	inner *caller // This is the line that it leads to. It is nil for the line nearest to the draw call.
	// isShared is set once two callers of this line have drawn different things in one frame.
	isShared bool
}

// where names the innermost line that tells this origin from the others. Without lines, it names the file.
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

// markSharedHelpers takes the blocks of one frame. Two callers do not make a line shared if they
// draw the same numbers, as two passes over one scene do, or if they never draw in the same frame.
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

// hashOf is FNV-1a, on a whole number at a time.
func hashOf(values []float32) uint64 {
	const basis, prime = 14695981039346656037, 1099511628211
	hash := uint64(basis)
	for _, value := range values {
		hash = (hash ^ uint64(math.Float32bits(value))) * prime
	}
	return hash
}

// originBook finds the origins of one process's draw calls.
type originBook struct {
	addresses addressBook
	lines     *lineBook // It is nil for a live game, which must not wait for debug information to be read.

	byStack map[uint64]*origin
	byKey   map[string]*origin
	callers map[caller]*caller
}

func newOriginBook(pid int64, lines *lineBook) *originBook {
	return &originBook{
		addresses: addressBook{pid: pid}, lines: lines,
		byStack: map[uint64]*origin{}, byKey: map[string]*origin{}, callers: map[caller]*caller{},
	}
}

func (b *originBook) beginFrame() {
	b.addresses.isFresh = false
	if len(b.byStack) > mostStacks {
		clear(b.byStack) // Each frame brings its stacks again.
	}
}

func (b *originBook) originOf(c call) *origin {
	if known := b.byStack[c.stack]; known != nil {
		return known
	}
	addresses := c.returnAddresses()
	direct := b.addresses.siteOf(addresses[0])
	lines := b.ownLines(addresses, direct.path)
	// Lines are better than addresses, as a compiler that unrolls a loop gives one call many addresses.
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

// callersOf returns the outermost.
func (b *originBook) callersOf(lines []sourceLine) (last *caller) {
	for _, line := range lines {
		next := caller{line: line.Site, inner: last}
		if b.callers[next] == nil {
			b.callers[next] = new(next)
		}
		last = b.callers[next]
	}
	return last
}

// ownLines returns the game's own lines on a stack, the innermost first. Those are the lines whose
// source is on this machine, which leaves out an interpreter or an engine that came with debug
// information. If there are none, they are the lines of the binary that makes the draw call.
func (b *originBook) ownLines(addresses []uint64, binary string) (own []sourceLine) {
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
		// A recursion is a loop, so each function counts once.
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
