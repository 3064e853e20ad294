// Package zones sums up a game's zones by their place in the tree, and tells which one grew in a frame.
package zones

import (
	"cmp"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// mostNodes bounds the memory for a game that puts numbers in its zones' names.
	mostNodes = 4096
	// mostDepth keeps a recursive zone's path short. Deeper zones count as their parent's own time.
	mostDepth = 12
	// A zone's usual time is its median over recentFrames.
	recentFrames = 32
	// leastGrowthMS is half of the least by which a stall is late.
	leastGrowthMS = 4
	// A zone is named in place of its parent if it has this share of the growth.
	mainShare = 0.6
)

// Cost is what one zone took over a run. Its JSON is a promise to users.
type Cost struct {
	Path string `json:"zone"` // Such as "autosave > fsync".
	// These two are means over all frames. Own time leaves out the zones within.
	MS         float64 `json:"ms"`
	OwnMS      float64 `json:"own_ms"`
	WorstMS    float64 `json:"worst_ms"`
	WorstFrame int64   `json:"worst_frame"`
	Calls      int64   `json:"calls"`

	WorstPosition int64 `json:"-"` // It counts the frames that were added, from 0.
}

type place struct {
	parent *node
	name   string
}

type node struct {
	cost       Cost
	depth      int
	total, own time.Duration

	// recent has the ms of each of the last frames, up to the one numbered lastSeen.
	recent   [recentFrames]float32
	lastSeen int64
}

// Table takes frames one at a time. The zero value is ready.
type Table struct {
	nodes  map[place]*node
	frames int64

	inFrame []*node // These ran in the last frame.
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
	// A game may list its zones as they end.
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
			return // It is within a zone that had no room.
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

// nodeAt returns nil if there is no room for another.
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

// EachInFrame hands over the zones that ran in the last frame, with their ms in it.
func (t *Table) EachInFrame(each func(path string, ms float64)) {
	for _, n := range t.inFrame {
		each(n.cost.Path, float64(n.recent[t.frames%recentFrames]))
	}
}

// Costs lists the zones, the one with the most own time first.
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
	// TotalMS is how much its outermost zone grew.
	TotalMS float32
}

// Grown returns the innermost zone that explains most of the last frame's growth.
func (t *Table) Grown() (g Growth, ok bool) {
	var deepest *node
	// A parent comes before its children, and has grown about as much as they have together.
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
	// In a run's first frames, the places that are still empty do not count.
	filled := times[:]
	if t.frames < recentFrames {
		filled = times[1 : t.frames+1]
	}
	slices.Sort(filled)
	return filled[(len(filled)-1)/2]
}
