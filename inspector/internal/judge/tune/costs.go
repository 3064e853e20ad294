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
	// mostCosts bounds the memory of a log. It is over nine hours at 60 Hz.
	mostCosts = 1 << 21
	// mostCostsInFrame is a second of catching up at 128 Hz. A frame that claims more adds no more.
	mostCostsInFrame = 128
	// longestCost is far longer than any step, and keeps the model's sums from overflowing.
	longestCost = time.Minute
	// spikeRatio is how many times the median an update costs when it is a spike, and not noise.
	spikeRatio = 2
)

// costLog collects what a game's updates cost, since its settings last changed.
type costLog struct {
	costs  []time.Duration
	rateHz float64
}

// add takes the next frame. A frame tells only the sum of its updates' costs, so
// they are assumed to share it equally.
func (l *costLog) add(f *loopcore.Frame) {
	if f.Flags&(loopcore.Changed|loopcore.Restarted) != 0 {
		l.costs = l.costs[:0]
	}
	if f.Updates <= 0 {
		return
	}
	if len(l.costs) >= mostCosts {
		l.costs = slices.Delete(l.costs, 0, mostCosts/2)
	}
	each := min(f.Update/time.Duration(f.Updates), longestCost)
	for range min(f.Updates, mostCostsInFrame) {
		l.costs = append(l.costs, each)
	}
	if f.Step > 0 {
		l.rateHz = 1 / f.Step
	}
}

// ranked returns what was collected, or nil if the game told no cost.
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
	rateHz  float64 // The game ran at this rate. It is 0 if that is unknown.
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

// percentOver is rounded up to three decimals, so that one update in a million is not 0.
func (c *Costs) percentOver(limit time.Duration) float64 {
	return math.Ceil(100_000*float64(c.countOver(limit))/float64(len(c.ranked))) / 1000
}

// sample returns at most n costs, in the order in which they came. If there are
// more, it takes them evenly from the cheapest to the dearest, so that the sample
// has the same share of spikes as the whole.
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

// cutTo returns the costs with none above a ceiling.
func (c *Costs) cutTo(ceiling time.Duration) *Costs {
	// Cutting leaves the ranking true, so it need not be sorted again.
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
