package tune

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

const (
	// maxCosts limits the memory of a costLog. It holds over nine hours of updates at 60 Hz.
	maxCosts = 1 << 21
	// maxCostsPerFrame is one second of catch-up updates at 128 Hz. If a frame reports more, the rest are ignored.
	maxCostsPerFrame = 128
	// longestCost caps the cost of one update, so that the model's sums cannot overflow. It is far longer than any step.
	longestCost = time.Minute
	// An update that costs over spikeRatio times the median is a spike. Smaller variation is noise.
	spikeRatio = 2
)

// costLog collects what a game's updates cost, since its settings last changed.
type costLog struct {
	costs  []time.Duration
	rateHz float64
}

// add records the costs of a frame's updates. A frame reports only their total, so each update gets an equal share.
func (l *costLog) add(f *loopcore.Frame) {
	if f.Flags&(loopcore.Changed|loopcore.Restarted) != 0 {
		l.costs = l.costs[:0]
	}
	if f.Updates <= 0 {
		return
	}
	if len(l.costs) >= maxCosts {
		l.costs = slices.Delete(l.costs, 0, maxCosts/2)
	}
	each := min(f.Update/time.Duration(f.Updates), longestCost)
	for range min(f.Updates, maxCostsPerFrame) {
		l.costs = append(l.costs, each)
	}
	if f.Step > 0 {
		l.rateHz = 1 / f.Step
	}
}

// ranked returns the collected costs, or nil if the game reported none.
func (l *costLog) ranked() *Costs {
	if len(l.costs) == 0 || slices.Max(l.costs) == 0 {
		return nil
	}
	return newCosts(slices.Clone(l.costs), l.rateHz)
}

// Costs is what each of a game's updates cost. It is never changed, so any goroutine may read it.
type Costs struct {
	inOrder []time.Duration
	ranked  []int32 // These are indexes of inOrder, the cheapest first.
	mean    time.Duration
	rateHz  float64 // This is the rate at which the costs were measured, or 0 if unknown.
}

func newCosts(inOrder []time.Duration, rateHz float64) *Costs {
	c := &Costs{inOrder: inOrder, ranked: make([]int32, len(inOrder)), rateHz: rateHz}
	var total time.Duration
	for i, cost := range inOrder {
		c.ranked[i] = int32(i)
		total += cost
	}
	c.mean = total / time.Duration(len(inOrder))
	slices.SortFunc(c.ranked, func(a, b int32) int {
		return cmp.Or(cmp.Compare(inOrder[a], inOrder[b]), cmp.Compare(a, b))
	})
	return c
}

func (c *Costs) atRank(rank int) time.Duration { return c.inOrder[c.ranked[rank]] }

func (c *Costs) worst() time.Duration { return c.atRank(len(c.ranked) - 1) }

func (c *Costs) hasSpikes() bool {
	return c != nil && c.worst() > spikeRatio*c.atRank(len(c.ranked)/2)
}

// countOver counts the updates that cost more than a limit.
func (c *Costs) countOver(limit time.Duration) int {
	within := sort.Search(len(c.ranked), func(rank int) bool { return c.atRank(rank) > limit })
	return len(c.ranked) - within
}

// percentOver returns the percentage of updates that cost more than limit. It rounds up to three decimals, so
// that one slow update in a million does not show as 0.
func (c *Costs) percentOver(limit time.Duration) float64 {
	return math.Ceil(100_000*float64(c.countOver(limit))/float64(len(c.ranked))) / 1000
}

// sample returns at most n costs, in their original order. If there are more than n, it picks them evenly from
// the cheapest to the most expensive. The sample then has the same proportion of spikes as the full list.
func (c *Costs) sample(n int) []time.Duration {
	if len(c.inOrder) <= n {
		return c.inOrder
	}
	stride := float64(len(c.ranked)) / float64(n)
	chosen := make([]int32, n)
	for i := range chosen {
		chosen[i] = c.ranked[int((float64(i)+0.5)*stride)]
	}
	slices.Sort(chosen)
	costs := make([]time.Duration, n)
	for i, index := range chosen {
		costs[i] = c.inOrder[index]
	}
	return costs
}

// cutTo returns a copy in which every cost above ceiling is lowered to ceiling.
func (c *Costs) cutTo(ceiling time.Duration) *Costs {
	// Lowering the highest costs does not change their order, so the ranking can be shared.
	cut := &Costs{inOrder: make([]time.Duration, len(c.inOrder)), ranked: c.ranked, rateHz: c.rateHz}
	var total time.Duration
	for i, cost := range c.inOrder {
		cut.inOrder[i] = min(cost, ceiling)
		total += cut.inOrder[i]
	}
	cut.mean = total / time.Duration(len(c.inOrder))
	return cut
}

func (o *Options) meanCost() time.Duration {
	if o.Costs != nil {
		return o.Costs.mean
	}
	return o.settings().UpdateCost
}

func (o *Options) worstCost() time.Duration {
	if o.Costs != nil {
		return o.Costs.worst()
	}
	return o.settings().UpdateCost
}
