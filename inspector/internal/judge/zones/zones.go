// Package zones adds up the time of a game's zones, which are named, nested spans of a frame. A zone is identified by its path,
// such as "autosave > fsync". The package also finds the zone that made a frame slow.
package zones

import (
	"cmp"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// mostNodes limits the memory for a game that makes endless zone names, such as "enemy 1234".
	mostNodes = 4096
	// mostDepth keeps the path of a recursive zone short. The time of deeper zones counts as their parent's own time.
	mostDepth = 12
	// A zone's usual time is its median over recentFrames.
	recentFrames = 32
	// leastGrowthMS is the smallest growth for which a zone is named. A stall is at least 8 ms late, and its zone must explain
	// half of that.
	leastGrowthMS = 4
	// An inner zone is named instead of its parent if it has at least mainShare of the growth.
	mainShare = 0.6
)

// Cost is the time that one zone took over a run. Users rely on its JSON fields.
type Cost struct {
	Path string `json:"zone"` // Such as "autosave > fsync".
	// MS and OwnMS are means over all frames. OwnMS leaves out the time of inner zones.
	MS         float64 `json:"ms"`
	OwnMS      float64 `json:"own_ms"`
	WorstMS    float64 `json:"worst_ms"`
	WorstFrame int64   `json:"worst_frame"`
	Calls      int64   `json:"calls"`

	WorstPosition int64 `json:"-"` // This is the worst frame's position among the frames that were added, from 0.
}

type place struct {
	parent *node
	name   string
}

type node struct {
	cost       Cost
	depth      int
	total, own time.Duration

	// recent is a ring buffer of the zone's ms in each recent frame. It is valid up to the frame lastSeen.
	recent   [recentFrames]float32
	lastSeen int64
}

// Table collects the zones of a run, one frame at a time. The zero value is ready to use.
type Table struct {
	nodes  map[place]*node
	frames int64

	inFrame []*node // These zones ran in the last frame that was added.
	sorted  []loopcore.Zone
	open    []openZone
}

type openZone struct {
	*node
	depth int
}

func inOrder(a, b loopcore.Zone) int { return cmp.Or(cmp.Compare(a.Start, b.Start), a.Depth-b.Depth) }

// Add takes the next frame.
func (t *Table) Add(r *loopcore.Report) {
	t.frames++
	t.inFrame = t.inFrame[:0]
	t.open = t.open[:0]
	zones := r.Zones
	// A game may list its zones in the order in which they end, but a parent must be added before its children.
	if !slices.IsSortedFunc(zones, inOrder) {
		t.sorted = append(t.sorted[:0], zones...)
		slices.SortStableFunc(t.sorted, inOrder)
		zones = t.sorted
	}
	for _, z := range zones {
		t.addZone(z)
	}
	for _, n := range t.inFrame {
		if ms := float64(n.recent[t.frames%recentFrames]); ms > n.cost.WorstMS {
			n.cost.WorstMS = ms
			n.cost.WorstFrame = r.Index
			n.cost.WorstPosition = t.frames - 1
		}
	}
}

func (t *Table) addZone(z loopcore.Zone) {
	for len(t.open) > 0 && t.open[len(t.open)-1].depth >= z.Depth {
		t.open = t.open[:len(t.open)-1]
	}
	var parent *node
	if len(t.open) > 0 {
		parent = t.open[len(t.open)-1].node
		if parent == nil {
			return // Its parent was over mostNodes or mostDepth, so this zone is left out too.
		}
	}
	n := t.nodeAt(place{parent, z.Name})
	t.open = append(t.open, openZone{n, z.Depth})
	if n == nil {
		return
	}
	if n.lastSeen != t.frames {
		for frame := max(n.lastSeen+1, t.frames-recentFrames+1); frame <= t.frames; frame++ {
			n.recent[frame%recentFrames] = 0
		}
		n.lastSeen = t.frames
		t.inFrame = append(t.inFrame, n)
	}
	n.recent[t.frames%recentFrames] += float32(readable.MS(z.Length))
	n.cost.Calls++
	n.total += z.Length
	n.own += z.Length
	if parent != nil {
		parent.own -= z.Length
	}
}

// nodeAt finds or makes a zone's node. It returns nil if a new node would exceed mostNodes or mostDepth.
func (t *Table) nodeAt(p place) *node {
	if n := t.nodes[p]; n != nil {
		return n
	}
	n := &node{cost: Cost{Path: p.name}}
	if p.parent != nil {
		n.cost.Path = p.parent.cost.Path + " > " + p.name
		n.depth = p.parent.depth + 1
	}
	if len(t.nodes) >= mostNodes || n.depth >= mostDepth {
		return nil
	}
	if t.nodes == nil {
		t.nodes = map[place]*node{}
	}
	t.nodes[p] = n
	return n
}

// EachInFrame calls each for every zone that ran in the last frame, with the zone's time in that frame.
func (t *Table) EachInFrame(each func(path string, ms float64)) {
	for _, n := range t.inFrame {
		each(n.cost.Path, float64(n.recent[t.frames%recentFrames]))
	}
}

// Costs returns every zone's cost, sorted by own time with the largest first.
func (t *Table) Costs() (costs []Cost) {
	for _, n := range t.nodes {
		c := n.cost
		c.MS = readable.MS(n.total) / float64(t.frames)
		c.OwnMS = readable.MS(max(n.own, 0)) / float64(t.frames)
		costs = append(costs, c)
	}
	slices.SortFunc(costs, func(a, b Cost) int { return cmp.Or(cmp.Compare(b.OwnMS, a.OwnMS), cmp.Compare(a.Path, b.Path)) })
	return costs
}

// Growth is a zone that took far longer in one frame than it usually does.
type Growth struct {
	Path        string
	MS, UsualMS float32
	// TotalMS is how much the outermost zone on Path grew.
	TotalMS float32
}

// Grown returns the innermost zone that explains most of the extra time in the last frame. ok is false if no zone grew by
// leastGrowthMS.
func (t *Table) Grown() (g Growth, ok bool) {
	var deepest *node
	// In inFrame, a parent comes before its children. Its growth is about the sum of theirs.
	for _, n := range t.inFrame {
		ms := n.recent[t.frames%recentFrames]
		if ms < leastGrowthMS {
			continue
		}
		usual := t.usual(n)
		growth := ms - usual
		isLargest := growth > g.TotalMS
		isMainPart := deepest != nil && n.depth > deepest.depth && growth >= mainShare*g.TotalMS
		if growth >= leastGrowthMS && (isLargest || isMainPart) {
			deepest = n
			g = Growth{Path: n.cost.Path, MS: ms, UsualMS: usual, TotalMS: max(growth, g.TotalMS)}
		}
	}
	return g, deepest != nil
}

func (t *Table) usual(n *node) float32 {
	times := n.recent
	// Early in a run, the ring buffer is not full yet. Its empty entries must not lower the median.
	filled := times[:]
	if t.frames < recentFrames {
		filled = times[1 : t.frames+1]
	}
	slices.Sort(filled)
	return filled[(len(filled)-1)/2]
}
