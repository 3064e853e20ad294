package explore

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

const (
	// firstWatch outlasts most logos that come before a title.
	firstWatch = 4 * time.Second
	// afterMove outlasts a fade, and a countdown from three.
	afterMove = 3500 * time.Millisecond
	// leastUseful is as long as a check has always played a game that needs no input.
	leastUseful = 3500 * time.Millisecond
	// afterNews is long enough to judge what has just begun to run.
	afterNews = 2 * time.Second

	// clearGain is how much higher a score must be, to stand for another part of the game and not for a pause screen.
	clearGain = 1.15
	// errorShare is what is left of the score of a play in which a part of the page fails. Such a play cannot pass.
	errorShare = 0.75
)

// onScreen is the kind of a text or a target. That a new one shows is a reason to go on from a play, and adds nothing to its score.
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
	// tried has the names of the moves that need not be made on its last screen.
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

// shareOfLines is that of the state-changing lines which ran. It is 0 if that tells nothing of the game.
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

// looksUnlike reports whether the two plays draw something else, in the time that both have.
func (p *play) looksUnlike(earlier *play) bool {
	own, other := p.trace.Activity.Scenes, earlier.trace.Activity.Scenes
	// The first slot has the page's loading in it, and the last is not whole.
	end := min(len(own), len(other)) - 1
	return end > 1 && !slices.Equal(own[1:end], other[1:end])
}

// showsAnotherScreen is false for gains that only ran once, as when a button has turned the sound off.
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

// readySlot is the first at which another step can follow.
func (p *play) readySlot() int {
	// Two slots let a page that has just loaded, or has just been clicked, show what comes next.
	return probe.SlotAt(p.script.End()) + 2
}

// lastSlot leaves a second in which a step's effect can be told from what this play does without it.
func (p *play) lastSlot() int { return max(probe.SlotAt(p.until-time.Second), p.readySlot()) }

// settledSlot comes just after the last new thing, as when a title has followed a logo.
func (p *play) settledSlot() int {
	slot := p.readySlot()
	for _, first := range p.firstSlots {
		slot = max(slot, first+1)
	}
	return min(slot, p.lastSlot())
}

// livelySlot is the first in which about as much runs as ever does, as when a countdown has ended and the game is not yet lost.
func (p *play) livelySlot() int { return p.trace.Activity.Liveliest(p.readySlot(), p.lastSlot(), 1) }

func (p *play) usefulLength() time.Duration {
	length := max(leastUseful, p.script.End()+afterNews)
	for id, slot := range p.firstSlots {
		if id.Kind != onScreen {
			length = max(length, time.Duration(slot+1)*probe.Slot+afterNews)
		}
	}
	// It ends with a whole slot, which keeps the figure short.
	return min(length, p.until).Truncate(probe.Slot)
}
