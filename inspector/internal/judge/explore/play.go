package explore

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// firstWatch is the length of the play with no input. Most logos before a title screen end sooner.
	firstWatch = 4 * time.Second
	// afterMove is how long the game plays on after a move. It is enough for a fade, or a countdown from three.
	afterMove = 3500 * time.Millisecond
	// leastUseful is the shortest play to return. It matches the shortest stretch in package check.
	leastUseful = 3500 * time.Millisecond
	// afterNewCode is how long to play on after new code starts, so that the code can be judged.
	afterNewCode = 2 * time.Second

	// clearGain is the factor by which a score must be higher to count as better. A smaller gain may be only a pause
	// screen.
	clearGain = 1.15
	// errorShare multiplies the score of a play in which part of the page fails, because such a play cannot pass a
	// check.
	errorShare = 0.75
)

// onScreen is the PartKind for a visible text or button. A new one is a reason to continue from a play, but adds
// nothing to the score.
const onScreen probe.PartKind = -1

// step is one step of a script.
type step struct {
	at     time.Duration
	action string
	// isSpare is set for the press of a key that is likely to do nothing.
	isSpare bool
}

func textOf(steps []step) string {
	var texts []string
	for _, s := range steps {
		texts = append(texts, strconv.FormatFloat(s.at.Seconds(), 'f', -1, 64)+"s "+s.action)
	}
	return strings.Join(texts, "; ")
}

// play is a script, and what came of it.
type play struct {
	steps  []step
	script probe.Script
	until  time.Duration
	trace  probe.Trace

	// firstSlots has when each part first ran, and when each text and target first showed.
	firstSlots map[probe.PartID]int
	// lines counts the state-changing lines that ran.
	lines int
	score float64

	waits       int
	hasControls bool
	untried     []move
	// tried has the names of the moves that are not worth trying again on the play's last screen.
	tried map[string]bool
}

func (p *play) measure() {
	activity := p.trace.Activity
	p.firstSlots = map[probe.PartID]int{}
	for _, part := range activity.Parts {
		p.firstSlots[part.PartID], _ = part.FirstSlot(0)
		weight := part.Kind.Weight()
		if part.Kind == probe.StateLine {
			p.lines++
		}
		p.score += weight
		if part.KeepsRunning(0, len(part.Frames)) {
			p.score += weight
		}
	}
	if len(p.trace.Unseen) > 0 {
		p.score *= errorShare
	}
	for _, target := range activity.Offers.Targets {
		p.firstSlots[probe.PartID{Kind: onScreen, Name: target.Label}] = target.First
	}
	for text, slot := range activity.Offers.Texts {
		p.firstSlots[probe.PartID{Kind: onScreen, Name: text}] = slot
	}
}

// shareOfLines returns the fraction of the state-changing lines that ran. It returns 0 if some scripts could not be
// watched, because the fraction would then mislead.
func (p *play) shareOfLines() float64 {
	if p.lines == 0 || len(p.trace.State.Unwatched) > 0 {
		return 0
	}
	return float64(p.lines) / float64(max(len(p.trace.Activity.Lines), p.lines))
}

func (p *play) isBetterThan(other *play) bool {
	if len(p.trace.Unseen) > len(other.trace.Unseen) {
		return p.score > other.score
	}
	return p.lines > other.lines || p.score > clearGain*other.score
}

// gainsOver lists what this play reached and another did not.
func (p *play) gainsOver(other *play) (gains []probe.PartID) {
	for id := range p.firstSlots {
		if _, wasReached := other.firstSlots[id]; !wasReached {
			gains = append(gains, id)
		}
	}
	return gains
}

// hasGainsAfter reports whether it reached something new after the end of a shorter play.
func (p *play) hasGainsAfter(shorter *play) bool {
	return slices.ContainsFunc(p.gainsOver(shorter), func(id probe.PartID) bool { return p.firstSlots[id] >= probe.SlotAt(shorter.until) })
}

// looksUnlike reports whether the two plays draw anything different, during the time that both cover.
func (p *play) looksUnlike(earlier *play) bool {
	own, other := p.trace.Activity.Scenes, earlier.trace.Activity.Scenes
	// Skip the first slot, which includes loading, and the last, which is incomplete.
	end := min(len(own), len(other)) - 1
	return end > 1 && !slices.Equal(own[1:end], other[1:end])
}

// showsAnotherScreen reports whether the gains include a new text, a new button, or code that keeps running. Code that
// ran only briefly does not count, as when a button turns the sound off.
func (p *play) showsAnotherScreen(gains []probe.PartID) bool {
	if slices.ContainsFunc(gains, func(id probe.PartID) bool { return id.Kind == onScreen }) {
		return true
	}
	return slices.ContainsFunc(p.trace.Activity.Parts, func(part probe.Part) bool {
		return part.KeepsRunning(0, len(part.Frames)) && slices.Contains(gains, part.PartID)
	})
}

func (p *play) startsLineIn(slot int) bool {
	for id, first := range p.firstSlots {
		if first == slot && id.Kind != probe.Drawing {
			return true
		}
	}
	return false
}

// readySlot returns the first slot in which another step can be added.
func (p *play) readySlot() int {
	// Two slots let a page that has just loaded, or has just been clicked, show what comes next.
	return probe.SlotAt(p.script.End()) + 2
}

// lastSlot returns the last slot in which another step can be added. It is a second before the play ends, so that the
// step's effect can be compared with this play.
func (p *play) lastSlot() int { return max(probe.SlotAt(p.until-time.Second), p.readySlot()) }

// settledSlot returns the slot just after the last new thing appeared, such as a title screen after a logo.
func (p *play) settledSlot() int {
	slot := p.readySlot()
	for _, first := range p.firstSlots {
		slot = max(slot, first+1)
	}
	return min(slot, p.lastSlot())
}

// livelySlot returns the first slot in which nearly the most code runs. That is typically after a countdown, and before
// the player dies.
func (p *play) livelySlot() int { return p.trace.Activity.Liveliest(p.readySlot(), p.lastSlot(), 1) }

func (p *play) usefulLength() time.Duration {
	length := max(leastUseful, p.script.End()+afterNewCode)
	for id, slot := range p.firstSlots {
		if id.Kind != onScreen {
			length = max(length, time.Duration(slot+1)*probe.Slot+afterNewCode)
		}
	}
	// Rounding to a whole slot keeps the printed --until short.
	return min(length, p.until).Truncate(probe.Slot)
}
