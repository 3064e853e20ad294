package findings

import (
	"cmp"
	"maps"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file reads a stall's sampled stacks. A late frame also does the work of a usual one, which may
// be the larger part. So what counts is the lost time: a function's time there, less its usual time.

const (
	// Two stalls have one cause if what holds most of each holds at least alikeShare of the other.
	// That is well under a half, so a cause with about half of the time does not split its stalls.
	alikeShare = 0.2
	// mostSampledStalls bounds the memory of a stretch. Later stalls are blamed on their zones.
	mostSampledStalls = 5000
)

// lostMS is where lost time went, in ms. A function's includes that of the functions which it calls.
type lostMS struct {
	activities map[stacks.Activity]float64
	functions  map[stacks.Function]float64
	binaries   map[string]float64
	usual      map[stacks.Function]float64 // Those functions take so long in a usual frame.
	// stack is the one that best shows where it went.
	stack []stacks.Function
}

func newLostMS() *lostMS {
	return &lostMS{
		activities: map[stacks.Activity]float64{}, functions: map[stacks.Function]float64{},
		binaries: map[string]float64{}, usual: map[stacks.Function]float64{},
	}
}

func lostIn(p stacks.Profile) *lostMS {
	l := timesIn(p.Samples)
	usual := timesIn(p.Usual)
	addTo(l.activities, usual.activities, -1)
	addTo(l.functions, usual.functions, -1)
	addTo(l.binaries, usual.binaries, -1)
	maps.DeleteFunc(l.activities, func(_ stacks.Activity, ms float64) bool { return ms <= 0 })
	maps.DeleteFunc(l.binaries, func(_ string, ms float64) bool { return ms <= 0 })
	// A function with less cannot matter, and there may be thousands.
	least := min(alikeShare/2*l.inFunctions(), stallExcessMS)
	maps.DeleteFunc(l.functions, func(_ stacks.Function, ms float64) bool { return ms <= least })
	for f := range l.functions {
		l.usual[f] = usual.functions[f]
	}
	var candidates []weighedStack
	for _, s := range p.Samples {
		candidates = append(candidates, weighedStack{s.Stack, s.MS})
	}
	l.stack = l.bestOf(candidates)
	return l
}

// timesIn counts all the time of some samples as lost.
func timesIn(samples []stacks.Sample) *lostMS {
	l := newLostMS()
	for _, s := range samples {
		if s.Spent == "" || s.Spent == stacks.Picture {
			continue
		}
		l.activities[s.Activity] += s.MS
		for i, f := range s.Stack {
			// A recursion counts once.
			if !slices.Contains(s.Stack[:i], f) {
				l.functions[f] += s.MS
			}
			if !slices.ContainsFunc(s.Stack[:i], func(outer stacks.Function) bool { return outer.Binary == f.Binary }) {
				l.binaries[f.Binary] += s.MS
			}
		}
	}
	return l
}

// sumOfLost takes stalls that all have stacks.
func sumOfLost(stalls []stall) *lostMS {
	sum := newLostMS()
	var candidates []weighedStack
	for _, s := range stalls {
		addTo(sum.activities, s.lost.activities, 1)
		addTo(sum.functions, s.lost.functions, 1)
		addTo(sum.usual, s.lost.usual, 1)
		addTo(sum.binaries, s.lost.binaries, 1)
		candidates = append(candidates, weighedStack{s.lost.stack, s.lost.gamesOwn()})
	}
	sum.stack = sum.bestOf(candidates)
	return sum
}

func addTo[K comparable](sum, more map[K]float64, sign float64) {
	for key, ms := range more {
		sum[key] += sign * ms
	}
}

func (l *lostMS) total() (ms float64) {
	// A sum in the map's own order could differ in its last digit from run to run.
	for _, part := range slices.Sorted(maps.Values(l.activities)) {
		ms += part
	}
	return ms
}

func (l *lostMS) on(spent stacks.Spent) (ms float64) {
	for _, a := range l.byTime() {
		if a.Spent == spent {
			ms += l.activities[a]
		}
	}
	return ms
}

// byTime lists the activities, the longest first.
func (l *lostMS) byTime() []stacks.Activity {
	return slices.SortedFunc(maps.Keys(l.activities), func(a, b stacks.Activity) int {
		return cmp.Or(cmp.Compare(l.activities[b], l.activities[a]), cmp.Compare(a.String(), b.String()))
	})
}

// gamesOwn leaves out the time without a CPU.
func (l *lostMS) gamesOwn() float64 { return l.total() - l.on(stacks.Descheduled) }

// activity is the game's main one. It is the zero value if the game lost no time of its own.
func (l *lostMS) activity() (main stacks.Activity) {
	for _, a := range l.byTime() {
		if a.Spent != stacks.Descheduled && (main.Spent == "" || l.on(a.Spent) > l.on(main.Spent)) {
			main = a
		}
	}
	return main
}

// isMachinesFault is false for a game whose own work would have made a stall anyway.
// A wait does not count as such work, as a busy machine lengthens waits too.
func (l *lostMS) isMachinesFault(typicalMS float32) bool {
	work := l.gamesOwn() - l.on(stacks.Waiting) - l.on(stacks.Browser)
	return l.on(stacks.Descheduled) > l.gamesOwn() && work < float64(max(typicalMS, shortestStallMS))
}

// isBetweenFrames is true of what follows every frame's work. No function of the game's is to blame for it.
func isBetweenFrames(a stacks.Activity) bool {
	return a.Spent == stacks.Browser || a.Detail == stacks.Display || a.Detail == stacks.Idle
}

// inFunctions is the lost time that a function can hold.
func (l *lostMS) inFunctions() (ms float64) {
	for _, a := range l.byTime() {
		if a.Spent != stacks.Descheduled && !isBetweenFrames(a) {
			ms += l.activities[a]
		}
	}
	return ms
}

// holders returns the functions of a stack that hold most of the lost time.
func (l *lostMS) holders(stack []stacks.Function) []stacks.Function {
	if isBetweenFrames(l.activity()) {
		return nil
	}
	least := mostOfIt * l.inFunctions()
	return slices.DeleteFunc(slices.Clone(stack), func(f stacks.Function) bool { return l.functions[f] <= least })
}

func (l *lostMS) ownHolders(stack []stacks.Function) []stacks.Function {
	return slices.DeleteFunc(l.holders(stack), func(f stacks.Function) bool { return f.Owner != stacks.Author })
}

type weighedStack struct {
	stack []stacks.Function
	ms    float64
}

// bestOf returns the stack that passes through the most of the author's holders, then of all, and then has the most time.
func (l *lostMS) bestOf(candidates []weighedStack) (best []stacks.Function) {
	var bestScore []float64
	for _, c := range candidates {
		score := []float64{distinct(l.ownHolders(c.stack)), distinct(l.holders(c.stack)), c.ms}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore = c.stack, score
		}
	}
	return best
}

func distinct(functions []stacks.Function) (count float64) {
	for i, f := range functions {
		if !slices.Contains(functions[:i], f) {
			count++
		}
	}
	return count
}

// explainsPartOf reports whether what holds most of this lost time holds a fair share of another's.
// The callers count too, so two timers that share a helper are two causes.
func (l *lostMS) explainsPartOf(other *lostMS) bool {
	least := alikeShare * other.gamesOwn()
	activity := l.activity()
	// A collection interrupts whichever function happens to be running.
	if activity.Spent == stacks.Garbage || isBetweenFrames(activity) {
		return other.activities[activity] >= least
	}
	if other.on(activity.Spent) < least {
		return false
	}
	return !slices.ContainsFunc(l.ownHolders(l.stack), func(f stacks.Function) bool { return other.functions[f] < alikeShare*other.inFunctions() })
}

// alsoRanIn reports whether the functions that hold this lost time also took a fair share of that time in another stall.
func (l *lostMS) alsoRanIn(other *lostMS) bool {
	holders := l.ownHolders(l.stack)
	return len(holders) > 0 && !slices.ContainsFunc(holders, func(f stacks.Function) bool { return other.functions[f] < alikeShare*l.functions[f] })
}

// blameSamples gives a stall its sampled cause, if its stacks account for most of the lost time.
func (s *stretch) blameSamples(i int, late *stall) bool {
	lost := s.lost[s.window[max(i-1, 0)].at]
	if lost == nil || lost.total() < mostOfIt*float64(s.window[i].interval-late.typical) || s.sampledStalls == mostSampledStalls {
		return false
	}
	s.sampledStalls++
	late.lost = lost
	late.culprit = inSampledStacks
	if lost.isMachinesFault(late.typical) {
		late.culprit = onMachine
	}
	return true
}

// groupsBySamples takes stalls whose culprit is inSampledStacks.
func groupsBySamples(stalls []stall) (groups []group) {
	// A group is known by its first stall. One in which two causes met has fewer holders, and must not be first.
	depths := map[*lostMS]int{}
	for _, s := range stalls {
		depths[s.lost] = len(s.lost.ownHolders(s.lost.stack))
	}
	slices.SortStableFunc(stalls, func(a, b stall) int { return depths[b.lost] - depths[a.lost] })
	groupOf := map[*lostMS]int{}
	for _, s := range stalls {
		place := slices.IndexFunc(groups, func(g group) bool {
			first := g.stalls[0].lost
			return first.explainsPartOf(s.lost) && s.lost.explainsPartOf(first)
		})
		if place < 0 {
			place = len(groups)
			groups = append(groups, group{cause: cause{culprit: inSampledStacks}})
		}
		groups[place].stalls = append(groups[place].stalls, s)
		groupOf[s.lost] = place
	}
	for i, g := range groups {
		first := g.stalls[0].lost
		for _, s := range stalls {
			if groupOf[s.lost] != i && first.alsoRanIn(s.lost) {
				groups[i].shared = append(groups[i].shared, s)
			}
		}
		slices.SortFunc(g.stalls, byPosition)
	}
	return groups
}
