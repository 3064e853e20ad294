// Package sampled names the cause of a stall from its sampled stack traces, and suggests a cure. It works the same for
// pages and programs.
//
// A late frame also does a normal frame's work, and that work may be most of the frame. So this package looks only at
// lost time: a function's time in the late frame, minus its average time in the last stacks.UsualFrames frames that
// were on time. A function is dominant if it accounts for over half of the lost time. The author's innermost dominant
// function is blamed. Package findings blames a zone instead if the samples cover under half of a stall's extra time.
//
// Each probe gives a late frame a stacks.Profile, encoded in Report.Stacks:
//   - For a page, in/probe/web: profiler.js keeps the browser's profiler running and reports which frames were late.
//     sampler.go fetches the profiles over the DevTools protocol, and profile.go cuts them into frames.
//   - For a program, in/probe/native: its package comment lists the steps.
package sampled

import (
	"cmp"
	"maps"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
)

const (
	// Two stalls have the same cause if the dominant functions of each account for at least sameCauseShare of the
	// other's lost time. The share is well under a half, so a cause that takes about half of each stall still forms one
	// group.
	sameCauseShare = 0.2
	// A function or a library is dominant if it accounts for more than this share of the lost time.
	dominantShare = 0.5
)

// Lost breaks down the lost time of one or more stalls, in ms. A function's time includes the functions that it calls.
type Lost struct {
	activities map[stacks.Activity]float64
	functions  map[stacks.Function]float64
	binaries   map[string]float64
	usual      map[stacks.Function]float64 // This is the time that each of those functions takes in a normal frame.
	// stack is the sampled stack that best shows where the time went; see bestStack.
	stack []stacks.Function
}

func newLost() *Lost {
	return &Lost{
		activities: map[stacks.Activity]float64{}, functions: map[stacks.Function]float64{},
		binaries: map[string]float64{}, usual: map[stacks.Function]float64{},
	}
}

// LostIn computes the lost time of one late frame from its profile.
func LostIn(p stacks.Profile) *Lost {
	l := timesIn(p.Samples)
	usual := timesIn(p.Usual)
	addTo(l.activities, usual.activities, -1)
	addTo(l.functions, usual.functions, -1)
	addTo(l.binaries, usual.binaries, -1)
	maps.DeleteFunc(l.activities, func(_ stacks.Activity, ms float64) bool { return ms <= 0 })
	maps.DeleteFunc(l.binaries, func(_ string, ms float64) bool { return ms <= 0 })
	// Drop the functions that lost too little time to matter. There may be thousands of them.
	least := min(sameCauseShare/2*l.inFunctions(), pacing.StallExcessMS)
	maps.DeleteFunc(l.functions, func(_ stacks.Function, ms float64) bool { return ms <= least })
	for f := range l.functions {
		l.usual[f] = usual.functions[f]
	}
	var candidates []weighedStack
	for _, s := range p.Samples {
		candidates = append(candidates, weighedStack{s.Stack, s.MS})
	}
	l.stack = l.bestStack(candidates)
	return l
}

// timesIn sums the samples' time by activity, function and binary. It subtracts no usual time.
func timesIn(samples []stacks.Sample) *Lost {
	l := newLost()
	for _, s := range samples {
		if s.Spent == "" || s.Spent == stacks.Picture {
			continue
		}
		l.activities[s.Activity] += s.MS
		for i, f := range s.Stack {
			// Count a recursive function only once per sample.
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
		candidates = append(candidates, weighedStack{s.stack, s.gameMS()})
	}
	sum.stack = sum.bestStack(candidates)
	return sum
}

func addTo[K comparable](sum, more map[K]float64, sign float64) {
	for key, ms := range more {
		sum[key] += sign * ms
	}
}

// Total is all the lost time.
func (l *Lost) Total() (ms float64) {
	// Sort before summing. Map order is random, and would change the sum's last digit from run to run.
	for _, part := range slices.Sorted(maps.Values(l.activities)) {
		ms += part
	}
	return ms
}

func (l *Lost) spentOn(spent stacks.Spent) (ms float64) {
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

// gameMS returns the lost time that the game caused. It excludes the time for which the system gave the game no CPU.
func (l *Lost) gameMS() float64 { return l.Total() - l.spentOn(stacks.Descheduled) }

// activity returns the activity on which the game lost most time. It is the zero value if all the time was lost without
// a CPU.
func (l *Lost) activity() (main stacks.Activity) {
	for _, a := range l.byTime() {
		if a.Spent != stacks.Descheduled && (main.Spent == "" || l.spentOn(a.Spent) > l.spentOn(main.Spent)) {
			main = a
		}
	}
	return main
}

// IsMachinesFault reports whether a stall happened because the system did not run the game. Most of the lost time must
// be without a CPU, and the game's own extra work must be too short to make a stall by itself. Waiting does not count
// as work, because a busy machine lengthens waits too.
func (l *Lost) IsMachinesFault(typicalMS float32) bool {
	work := l.gameMS() - l.spentOn(stacks.Waiting) - l.spentOn(stacks.Browser)
	return l.spentOn(stacks.Descheduled) > l.gameMS() && work < float64(max(typicalMS, pacing.ShortestStallMS))
}

// isBetweenFrames reports whether an activity happens after a frame's work is done, such as waiting for vsync. No
// function of the game is blamed for such time.
func isBetweenFrames(a stacks.Activity) bool {
	return a.Spent == stacks.Browser || a.Detail == stacks.Display || a.Detail == stacks.Idle
}

// inFunctions returns the part of the lost time that can be blamed on a function.
func (l *Lost) inFunctions() (ms float64) {
	for _, a := range l.byTime() {
		if a.Spent != stacks.Descheduled && !isBetweenFrames(a) {
			ms += l.activities[a]
		}
	}
	return ms
}

// dominant returns the functions of a stack that each account for over half of the lost time.
func (l *Lost) dominant(stack []stacks.Function) []stacks.Function {
	if isBetweenFrames(l.activity()) {
		return nil
	}
	least := dominantShare * l.inFunctions()
	return slices.DeleteFunc(slices.Clone(stack), func(f stacks.Function) bool { return l.functions[f] <= least })
}

func (l *Lost) authorsDominant(stack []stacks.Function) []stacks.Function {
	return slices.DeleteFunc(l.dominant(stack), func(f stacks.Function) bool { return f.Owner != stacks.Author })
}

type weighedStack struct {
	stack []stacks.Function
	ms    float64
}

// bestStack returns the stack with the most dominant functions by the author. Ties go to the stack with the most
// dominant functions of any owner, and then to the stack with the most time.
func (l *Lost) bestStack(candidates []weighedStack) (best []stacks.Function) {
	var bestScore []float64
	for _, c := range candidates {
		score := []float64{distinct(l.authorsDominant(c.stack)), distinct(l.dominant(c.stack)), c.ms}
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

// explainsPartOf reports whether the cause of this stall also accounts for sameCauseShare of the other stall. The
// callers must match too, so two timers that call the same helper are two causes.
func (l *Lost) explainsPartOf(other *Lost) bool {
	least := sameCauseShare * other.gameMS()
	activity := l.activity()
	// Compare only the activity here. A garbage collection interrupts whichever function happens to be running.
	if activity.Spent == stacks.Garbage || isBetweenFrames(activity) {
		return other.activities[activity] >= least
	}
	if other.spentOn(activity.Spent) < least {
		return false
	}
	return !slices.ContainsFunc(l.authorsDominant(l.stack), func(f stacks.Function) bool { return other.functions[f] < sameCauseShare*other.inFunctions() })
}

// alsoRanIn reports whether this stall's dominant functions also lost time in the other stall: each at least
// sameCauseShare of what it lost here.
func (l *Lost) alsoRanIn(other *Lost) bool {
	dominant := l.authorsDominant(l.stack)
	return len(dominant) > 0 && !slices.ContainsFunc(dominant, func(f stacks.Function) bool { return other.functions[f] < sameCauseShare*l.functions[f] })
}

// Group is a set of stalls with the same cause. Each stall is an index into the list given to Groups.
type Group struct {
	Stalls []int
	// Shared lists the stalls of other groups in which this cause played a smaller part, as when two timers fire in one
	// frame.
	Shared []int
}

// Groups sorts stalls into groups by cause. Within a group, the stalls keep their order in lost.
func Groups(lost []*Lost) (groups []Group) {
	// Each stall is compared with a group's first stall, so that stall should have a single cause. A stall with two
	// causes has fewer dominant functions, so visit the stalls with the most dominant functions first.
	order := make([]int, len(lost))
	depths := make([]int, len(lost))
	for i, l := range lost {
		order[i] = i
		depths[i] = len(l.authorsDominant(l.stack))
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
