// Package sampled reads the sampled stacks of stalls, and names their cause and its cure. A late frame also does the work
// of a usual one, which may be the larger part. So what counts is the lost time: a function's time there, less its usual time.
package sampled

import (
	"cmp"
	"maps"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

const (
	// Two stalls have one cause if what holds most of each holds at least alikeShare of the other.
	// That is well under a half, so a cause with about half of the time does not split its stalls.
	alikeShare = 0.2
	// A function or a library holds the lost time if it has over this share of it.
	mostOfIt = 0.5
)

// Lost is where lost time went, in ms. A function's includes that of the functions which it calls.
type Lost struct {
	activities map[stacks.Activity]float64
	functions  map[stacks.Function]float64
	binaries   map[string]float64
	usual      map[stacks.Function]float64 // Those functions take so long in a usual frame.
	// stack is the one that best shows where it went.
	stack []stacks.Function
}

func newLost() *Lost {
	return &Lost{
		activities: map[stacks.Activity]float64{}, functions: map[stacks.Function]float64{},
		binaries: map[string]float64{}, usual: map[stacks.Function]float64{},
	}
}

// LostIn takes the profile of a late frame.
func LostIn(p stacks.Profile) *Lost {
	l := timesIn(p.Samples)
	usual := timesIn(p.Usual)
	addTo(l.activities, usual.activities, -1)
	addTo(l.functions, usual.functions, -1)
	addTo(l.binaries, usual.binaries, -1)
	maps.DeleteFunc(l.activities, func(_ stacks.Activity, ms float64) bool { return ms <= 0 })
	maps.DeleteFunc(l.binaries, func(_ string, ms float64) bool { return ms <= 0 })
	// A function with less cannot matter, and there may be thousands.
	least := min(alikeShare/2*l.inFunctions(), pacing.StallExcessMS)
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
func timesIn(samples []stacks.Sample) *Lost {
	l := newLost()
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

func sumOf(stalls []*Lost) *Lost {
	sum := newLost()
	var candidates []weighedStack
	for _, s := range stalls {
		addTo(sum.activities, s.activities, 1)
		addTo(sum.functions, s.functions, 1)
		addTo(sum.usual, s.usual, 1)
		addTo(sum.binaries, s.binaries, 1)
		candidates = append(candidates, weighedStack{s.stack, s.gamesOwn()})
	}
	sum.stack = sum.bestOf(candidates)
	return sum
}

func addTo[K comparable](sum, more map[K]float64, sign float64) {
	for key, ms := range more {
		sum[key] += sign * ms
	}
}

// Total is all the lost time.
func (l *Lost) Total() (ms float64) {
	// A sum in the map's own order could differ in its last digit from run to run.
	for _, part := range slices.Sorted(maps.Values(l.activities)) {
		ms += part
	}
	return ms
}

func (l *Lost) on(spent stacks.Spent) (ms float64) {
	for _, a := range l.byTime() {
		if a.Spent == spent {
			ms += l.activities[a]
		}
	}
	return ms
}

// byTime lists the activities, the longest first.
func (l *Lost) byTime() []stacks.Activity {
	return slices.SortedFunc(maps.Keys(l.activities), func(a, b stacks.Activity) int {
		return cmp.Or(cmp.Compare(l.activities[b], l.activities[a]), cmp.Compare(a.String(), b.String()))
	})
}

// gamesOwn leaves out the time without a CPU.
func (l *Lost) gamesOwn() float64 { return l.Total() - l.on(stacks.Descheduled) }

// activity is the game's main one. It is the zero value if the game lost no time of its own.
func (l *Lost) activity() (main stacks.Activity) {
	for _, a := range l.byTime() {
		if a.Spent != stacks.Descheduled && (main.Spent == "" || l.on(a.Spent) > l.on(main.Spent)) {
			main = a
		}
	}
	return main
}

// IsMachinesFault is false for a game whose own work would have made a stall anyway.
// A wait does not count as such work, as a busy machine lengthens waits too.
func (l *Lost) IsMachinesFault(typicalMS float32) bool {
	work := l.gamesOwn() - l.on(stacks.Waiting) - l.on(stacks.Browser)
	return l.on(stacks.Descheduled) > l.gamesOwn() && work < float64(max(typicalMS, pacing.ShortestStallMS))
}

// isBetweenFrames is true of what follows every frame's work. No function of the game's is to blame for it.
func isBetweenFrames(a stacks.Activity) bool {
	return a.Spent == stacks.Browser || a.Detail == stacks.Display || a.Detail == stacks.Idle
}

// inFunctions is the lost time that a function can hold.
func (l *Lost) inFunctions() (ms float64) {
	for _, a := range l.byTime() {
		if a.Spent != stacks.Descheduled && !isBetweenFrames(a) {
			ms += l.activities[a]
		}
	}
	return ms
}

// holders returns the functions of a stack that hold most of the lost time.
func (l *Lost) holders(stack []stacks.Function) []stacks.Function {
	if isBetweenFrames(l.activity()) {
		return nil
	}
	least := mostOfIt * l.inFunctions()
	return slices.DeleteFunc(slices.Clone(stack), func(f stacks.Function) bool { return l.functions[f] <= least })
}

func (l *Lost) ownHolders(stack []stacks.Function) []stacks.Function {
	return slices.DeleteFunc(l.holders(stack), func(f stacks.Function) bool { return f.Owner != stacks.Author })
}

type weighedStack struct {
	stack []stacks.Function
	ms    float64
}

// bestOf returns the stack that passes through the most of the author's holders, then of all, and then has the most time.
func (l *Lost) bestOf(candidates []weighedStack) (best []stacks.Function) {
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
func (l *Lost) explainsPartOf(other *Lost) bool {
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
func (l *Lost) alsoRanIn(other *Lost) bool {
	holders := l.ownHolders(l.stack)
	return len(holders) > 0 && !slices.ContainsFunc(holders, func(f stacks.Function) bool { return other.functions[f] < alikeShare*l.functions[f] })
}

// Group is stalls with one cause, by their places in the list that was given.
type Group struct {
	Stalls []int
	// Shared is the stalls of other groups in which this cause had a lesser part, as when two timers meet.
	Shared []int
}

// Groups takes what each stall lost. Each group has its stalls in that order.
func Groups(lost []*Lost) (groups []Group) {
	// A group is known by its first stall. One in which two causes met has fewer holders, and must not be first.
	order := make([]int, len(lost))
	depths := make([]int, len(lost))
	for i, l := range lost {
		order[i] = i
		depths[i] = len(l.ownHolders(l.stack))
	}
	slices.SortStableFunc(order, func(a, b int) int { return depths[b] - depths[a] })
	groupOf := make([]int, len(lost))
	for _, i := range order {
		place := slices.IndexFunc(groups, func(g Group) bool {
			first := lost[g.Stalls[0]]
			return first.explainsPartOf(lost[i]) && lost[i].explainsPartOf(first)
		})
		if place < 0 {
			place = len(groups)
			groups = append(groups, Group{})
		}
		groups[place].Stalls = append(groups[place].Stalls, i)
		groupOf[i] = place
	}
	for place, g := range groups {
		for i, l := range lost {
			if groupOf[i] != place && lost[g.Stalls[0]].alsoRanIn(l) {
				groups[place].Shared = append(groups[place].Shared, i)
			}
		}
		slices.Sort(g.Stalls)
	}
	return groups
}
