package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/quantile"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/sampled"
)

// This file groups a run's stalls by their cause, and describes each group.

const (
	// mostGroups limits the number of hitch findings, to keep the list readable. The smaller causes share the last one.
	mostGroups = 6
	// Stalls are described as "each about" one length if the longest is under alikeRatio times the shortest.
	alikeRatio = 1.5
)

// Stall is one late frame. Its JSON is a public format, and must stay compatible.
type Stall struct {
	Frame int64   `json:"frame"`  // This frame took the time, and has the tall bar in the graph.
	TimeS float64 `json:"time_s"` // This is when the frame began.
	MS    float64 `json:"ms"`

	Position int64 `json:"-"` // The first frame that the Analyzer took is position 0.
}

// culprit is where a stall's time went.
type culprit int

const (
	inZone culprit = iota
	inSampledStacks
	onMachine // The samples show that the game was not given the CPU.
	inUpdates
	inRendering
	onCPU
	onGPU
	onDisplay
	outsideTheLoop
	unknownCulprit
	severalCulprits
)

// cause is what a stall is blamed on. Stalls with equal causes form a group.
type cause struct {
	culprit culprit
	zone    string
}

// stall is a late frame, with what is known about its cause. Times are in ms.
type stall struct {
	Stall
	cause
	// lateFrame is the number of the frame with the long interval. That can be the frame after the one that took the
	// time.
	lateFrame          int64
	typical, dropped   float32
	culpritMS, usualMS float32
	untilCollection    float32
	allocatesHeavily   bool
	excuse             excuse
	pattern            cadenceKind // If this kind of cadence is reported, the frame is part of it and not a stall.
	// isDisplayTime is set if MS is a display time that differs from the game's own frame time.
	isDisplayTime bool
	lost          *sampled.Lost // It is nil unless the sampled stacks give the cause.
}

func byPosition(a, b stall) int { return cmp.Compare(a.Position, b.Position) }

func totalMS(stalls []stall) (ms float64) {
	for _, s := range stalls {
		ms += s.MS
	}
	return ms
}

// group is a list of stalls with the same cause.
type group struct {
	cause
	stalls  []stall
	periodS float64 // It is 0 if the stalls are not evenly spaced.
	// shared lists other groups' stalls in which this cause had a smaller part, as when two timers fire in one frame.
	shared  []stall
	sampled *sampled.Cause // It is set once the group is complete, if its stalls have stacks.
}

// groupsOf groups stalls by cause, and then by timer. The group that took the most time comes first.
func groupsOf(stalls []stall) (groups []group) {
	places := map[cause]int{}
	var withStacks []stall
	for _, s := range stalls {
		if s.culprit == inSampledStacks {
			withStacks = append(withStacks, s)
			continue
		}
		if s.culprit == onMachine {
			s.zone = "" // The zone is not at fault. It only happened to be running.
		}
		place, isKnown := places[s.cause]
		if !isKnown {
			place = len(groups)
			places[s.cause] = place
			groups = append(groups, group{cause: s.cause})
		}
		groups[place].stalls = append(groups[place].stalls, s)
	}
	byCause := slices.Concat(groups, groupsBySamples(withStacks))
	groups = nil
	for _, g := range byCause {
		groups = append(groups, g.byTimer()...)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(totalMS(b.stalls), totalMS(a.stalls)) })
	if len(groups) <= mostGroups {
		return groups
	}
	lesser := group{cause: cause{culprit: severalCulprits}}
	for _, g := range groups[mostGroups-1:] {
		lesser.stalls = append(lesser.stalls, g.stalls...)
	}
	slices.SortFunc(lesser.stalls, byPosition)
	return append(groups[:mostGroups-1], lesser)
}

func lostIn(stalls []stall) (lost []*sampled.Lost) {
	for _, s := range stalls {
		lost = append(lost, s.lost)
	}
	return lost
}

// groupsBySamples takes stalls whose culprit is inSampledStacks.
func groupsBySamples(stalls []stall) (groups []group) {
	pick := func(places []int) (some []stall) {
		for _, i := range places {
			some = append(some, stalls[i])
		}
		return some
	}
	for _, g := range sampled.Groups(lostIn(stalls)) {
		groups = append(groups, group{cause: cause{culprit: inSampledStacks}, stalls: pick(g.Stalls), shared: pick(g.Shared)})
	}
	return groups
}

func (g group) isSampled() bool { return g.culprit == inSampledStacks || g.culprit == onMachine }

// hitches makes one finding for each group of stalls. Each starts as a copy of model, which is the hitch rule's
// finding.
func hitches(model Finding, t *totals) (found []Finding) {
	for i, g := range groupsOf(t.stalls) {
		if g.isSampled() {
			g.sampled = new(sampled.CauseOf(lostIn(g.stalls), g.culprit == onMachine, t.allocators))
		}
		f := g.finding(model)
		if i == 0 && t.unlistedStalls > 0 {
			f.Evidence += fmt.Sprintf(" The run has %d more stalls, which are too many to list.", t.unlistedStalls)
		}
		f.Cause, f.Advice = g.explain(model.stretch.captured())
		found = append(found, f)
	}
	return found
}

// finding fills in f for this group. The result points at the group's worst stall.
func (g group) finding(f Finding) Finding {
	worst := slices.MaxFunc(g.stalls, func(a, b stall) int { return cmp.Compare(a.MS, b.MS) })
	f.To = worst.Position + worst.lateFrame - worst.Frame
	f.From = max(f.To-1, 0)
	f.Focus = worst.Position
	f.Last = worst.lateFrame
	f.First = f.Last - (f.To - f.From)
	f.Zone = g.zone
	f.Where = g.zone
	if g.sampled != nil {
		f.Blame, f.Where = g.sampled.Blame()
	}
	if g.culprit == inSampledStacks {
		f.Zone = worst.zone
	}
	f.PeriodS = g.periodS
	f.Bound = map[culprit]string{onCPU: "cpu", onGPU: "gpu"}[g.culprit]
	f.Title = g.stallsTitle(f, worst)
	f.Stalls = nil
	var droppedMS float64
	for _, s := range g.stalls {
		f.Stalls = append(f.Stalls, s.Stall)
		droppedMS += float64(s.dropped)
	}
	f.Evidence = fmt.Sprintf("%s. Frame %d took %s ms, where %s ms is usual.", g.headline(), worst.Frame, oneDecimal(worst.MS), oneDecimal(worst.typical))
	if worst.isDisplayTime {
		f.Evidence += " This time was measured at the display, and differs from the game's own frame time."
	}
	if droppedMS > 0 {
		f.Evidence += fmt.Sprintf(" In all, %s s of game time was dropped.", readable.Rounded(droppedMS/1000, 2))
	}
	return f
}

// headline reads as "7 stalls, one every 2.5 s, each about 60 ms in autosave > fsync".
func (g group) headline() string {
	length := func(s stall) float64 { return s.MS }
	var where string
	if g.culprit == inZone {
		length = func(s stall) float64 { return float64(s.culpritMS) }
		where = fmt.Sprintf(" in %.200s", g.zone)
	}
	if g.sampled != nil {
		length = func(s stall) float64 { return g.sampled.TimeIn(s.lost) }
		where = " " + g.sampled.Headline()
	}
	byLength := func(a, b stall) int { return cmp.Compare(length(a), length(b)) }
	shortest, longest := length(slices.MinFunc(g.stalls, byLength)), length(slices.MaxFunc(g.stalls, byLength))
	parts := []string{readable.Count(len(g.stalls), "stall")}
	// If there are over twice as many stalls as periods, the stalls come in bursts.
	if g.periodS > 0 && float64(len(g.stalls)-1)*g.periodS > 2*(g.stalls[len(g.stalls)-1].TimeS-g.stalls[0].TimeS) {
		parts[0] += " in bursts"
	}
	if g.periodS > 0 {
		parts = append(parts, fmt.Sprintf("one every %s s", readable.Rounded(g.periodS, 2)))
	}
	switch {
	case len(g.stalls) == 1:
		parts = append(parts, fmt.Sprintf("of %.0f ms", longest))
	case longest < alikeRatio*shortest:
		parts = append(parts, fmt.Sprintf("each about %.0f ms", quantile.MedianOf(g.stalls, length)))
	default:
		parts = append(parts, fmt.Sprintf("of %.0f to %.0f ms", shortest, longest))
	}
	return strings.Join(parts, ", ") + where
}

const spreadWork = "spread it over several frames or move it to another thread."

// adviceForProbeZone has the advice for zones that the native probe creates. Those zones are not in the game's code.
var adviceForProbeZone = map[string]string{
	"work":  "Find the slow work with a CPU profiler, and " + spreadWork + " These frames have no sampled stacks.",
	"swap":  "Look for large GPU uploads or shader compiling, because the game waited for the driver or the display. Check the compositor too.",
	"sleep": "Check how the game calculates its sleep time, because it slept longer than usual. Also check what else the machine was doing.",
	"wait":  "Do not wait for events or for another thread in the game loop.",
}

// explain returns the Cause and Advice texts for the group.
func (g group) explain(isCapture bool) (cause, advice string) {
	took := oneDecimal(quantile.MedianOf(g.stalls, func(s stall) float64 { return float64(s.culpritMS) }))
	usual := quantile.MedianOf(g.stalls, func(s stall) float64 { return float64(s.usualMS) })
	there := "in that frame"
	if len(g.stalls) > 1 {
		there = "in a typical stall"
	}
	advice = "Add zones to find the slow work, and " + spreadWork
	switch g.culprit {
	case inSampledStacks, onMachine:
		cause, advice = g.sampled.Explain()
	case inZone:
		cause = fmt.Sprintf("That zone took %s ms %s, and usually takes %s ms.", took, there, readable.Rounded(usual, 2))
		if usual == 0 {
			cause = fmt.Sprintf("That zone took %s ms %s, and takes little or no time in a usual frame.", took, there)
		}
		advice = cmp.Or(adviceForProbeZone[g.zone], "Make that work faster, "+spreadWork)
	case inUpdates:
		cause = fmt.Sprintf("The updates took %s ms %s.", took, there)
	case inRendering:
		cause = fmt.Sprintf("The frame spent %s ms in rendering, either working or waiting.", took)
	case onCPU:
		cause = fmt.Sprintf("The CPU was late: it worked or waited for %s ms before the present, where %s ms is usual.", took, oneDecimal(usual))
		advice = "Find the slow work with a CPU profiler, and " + spreadWork + " It is often loading, saving or shader compiling."
	case onGPU:
		cause = fmt.Sprintf("The GPU was late: it took %s ms to finish a frame, where %s ms is usual. The capture does not show why.", took, oneDecimal(usual))
		advice = "Look at those frames with a GPU profiler, and at what else was using the GPU."
	case onDisplay:
		cause = "The game presented its frames on time, but they reached the display late, or never."
		advice = "Try with vsync on, and with overlays and frame generation off. Look at the compositor and the driver too."
	case outsideTheLoop:
		cause = "The time was spent outside update and render, for example in loading, the driver, a debugger or the operating system."
	case severalCulprits:
		cause = "These stalls have several different causes, each smaller than those listed above."
	case unknownCulprit:
		cause = "The frame data does not show what delayed the game."
		if isCapture {
			advice = "Find the slow work with a profiler, and " + spreadWork + " For a Linux or browser game, loopscope attach names the function."
		}
	}
	if !slices.ContainsFunc(g.stalls, func(s stall) bool { return s.untilCollection > 0 }) {
		cause += " A garbage collection ended at the same time."
	}
	if g.periodS > 0 && g.culprit == onDisplay {
		advice = "If the game has a frame cap a little under the display's rate, use vsync instead. Such a cap makes the display repeat a frame at regular intervals. " + advice
	} else if g.periodS > 0 && g.culprit != inZone && g.sampled == nil {
		advice = "Look for work on a timer, such as an autosave or a poll. " + advice
	}
	if g.looksLikeSpiral() {
		cause += " Several stalls come in a row, each longer than the last. That happens when a loop runs more and more updates to catch up."
		return cause, "If your loop runs extra updates to catch up, clamp delta time to about 0.1 s, and make updates cheaper. " + advice
	}
	return cause, advice + " Changing the timestep will not fix a stall."
}

// looksLikeSpiral reports whether five consecutive frames stall, each longer than the one before, and the last is three
// times the first. A spiral of death looks like that in a game that does not report its step. The advice is then to
// limit catching up.
func (g group) looksLikeSpiral() bool {
	// Five frames are in rising order by chance once in 120 times, and they seldom triple as well.
	const leastInARow, leastGrowth = 5, 3
	first := 0
	for i := 1; i < len(g.stalls); i++ {
		before, now := g.stalls[i-1], g.stalls[i]
		if now.Position != before.Position+1 || now.MS <= before.MS {
			first = i
		} else if i-first+1 >= leastInARow && now.MS >= leastGrowth*g.stalls[first].MS {
			return true
		}
	}
	return false
}

// ListStalls lists up to most of a finding's stalls, in one line. It returns "" for a single stall, which the evidence
// already names.
func (f Finding) ListStalls(most int) string {
	if len(f.Stalls) < 2 {
		return ""
	}
	var items []string
	for _, s := range f.Stalls[:min(len(f.Stalls), most)] {
		items = append(items, fmt.Sprintf("%d (%.1f s, %.0f ms)", s.Frame, s.TimeS, s.MS))
	}
	text := strings.Join(items, ", ")
	if more := len(f.Stalls) - most; more > 0 {
		text += fmt.Sprintf(", and %d more", more)
	}
	return text + "."
}
