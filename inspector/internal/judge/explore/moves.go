package explore

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// odds is how unlikely a move is to lead into the game. The lowest is tried first.
type odds float64

const (
	likely odds = iota
	plausible
	remote
)

type moveKind int

const (
	single   moveKind = iota // It does one thing, such as a click on a button.
	controls                 // It uses each key of the game in turn.
	sweep                    // It clicks all over a canvas, to find a button that is only a picture.
	wait
)

// move is some steps to add to a play.
type move struct {
	name  string
	kind  moveKind
	odds  odds
	steps []step
	// until is when the play ends, once this move is added.
	until time.Duration
}

const (
	// longestPlay leaves room for several screens, and for the controls after them.
	longestPlay = 30 * time.Second
	// A wait is long enough for a short intro to end. One play may have up to mostWaits of them.
	waitLength = 5 * time.Second
	mostWaits  = 2
	waitName   = "wait"
	// mostTargets keeps a page of many links from using up the budget.
	mostTargets = 10
	// mostOtherKeys limits the keys tried after mainKeys, so that trying the controls takes only a few seconds.
	mostOtherKeys = 12
	// typedName is typed into each empty text field.
	typedName = "Ada"
)

func newMove(kind moveKind, chance odds, steps ...step) move {
	var actions []string
	for _, s := range steps {
		actions = append(actions, s.action)
	}
	end := steps[len(steps)-1].at
	return move{name: strings.Join(actions, "; "), kind: kind, odds: chance, steps: steps, until: end.Truncate(probe.Slot) + afterMove}
}

func timeOf(slot int) time.Duration { return time.Duration(slot) * probe.Slot }

// moves lists the moves that can follow this play. Moves with equal odds are tried in this order.
func (p *play) moves() []move {
	offers := p.trace.Activity.Offers
	filling, settled := p.fillFields()
	once := func(chance odds, slot int, action string) move {
		return newMove(single, chance, append(slices.Clone(filling), step{at: timeOf(max(slot, settled)), action: action})...)
	}
	var moves []move
	for _, target := range p.targets() {
		slot := max(target.First+1, p.readySlot())
		if len(filling) == 0 {
			// Wait for the screen to settle if the button stays that long, because it may ignore clicks while it fades
			// in.
			slot = max(slot, min(settled, target.Last-1))
			moves = append(moves, newMove(single, oddsOf(target), step{at: timeOf(slot), action: "click " + target.Where}))
		} else {
			moves = append(moves, once(oddsOf(target), slot, "click "+target.Where))
		}
	}
	targets := len(moves)
	if offers.HearsKeys || len(filling) > 0 {
		for _, key := range startKeys(offers) {
			moves = append(moves, once(key.odds, settled, "press "+key.code))
		}
	}
	if offers.HearsClicks {
		middle := clickAt(offers.Screen, 0.5, 0.5)
		moves = append(moves, once(likely, settled, middle), repeated(settled, middle))
		moves = append(moves, sweepOf(plausible, settled, offers.Screen, 0.5), sweepOf(remote, settled, offers.Screen, 0.3, 0.7, 0.1, 0.9))
	}
	if steps := controlSteps(offers, timeOf(p.livelySlot())); len(steps) > 0 {
		// On the first screen, try the ways to start before the controls. On later screens, try the controls right
		// after the buttons.
		place := len(moves)
		if len(p.steps) > 0 {
			place = targets
		}
		moves = slices.Insert(moves, place, newMove(controls, likely, steps...))
	}
	if p.waits < mostWaits {
		moves = append(moves, move{name: waitName, kind: wait, odds: plausible, until: p.until + waitLength})
	}
	if offers.HearsKeys {
		moves = append(moves, repeated(settled, "press Space"), repeated(settled, "press Enter"))
	}
	return slices.DeleteFunc(moves, func(m move) bool { return m.until > longestPlay })
}

// fillFields returns the steps that type into each visible empty field. It also returns the slot from which the next
// step can follow.
func (p *play) fillFields() (steps []step, slot int) {
	slot = p.settledSlot()
	// A game asks for a name and perhaps a room. A longer form is not a way into the game.
	const mostFields = 2
	for _, target := range p.trace.Activity.Offers.Targets {
		if target.Kind == probe.Field && target.Last >= p.lastSlot() && len(steps) < 2*mostFields {
			slot = max(slot, target.First+1)
			steps = append(steps, step{at: timeOf(slot), action: "click " + target.Where}, step{at: timeOf(slot + 1), action: "type " + typedName})
			slot += 2 + probe.SlotAt(probe.TypingPace*time.Duration(len(typedName)))
		}
	}
	return steps, slot
}

// These words are looked for in a target's text, and in the names that its author gave it.
var (
	startWords = regexp.MustCompile(`(?i)start|play([^e]|$)|new.?game|begin|continue|\bgo\b|\bok\b|\benter\b|launch|skip|next|resume|easy|normal|` +
		`(1|one|single).?player|level.?1|jugar|jouer|jogar|spielen|gioca|играть|начать|开始|開始|スタート|시작`)
	sideMenuWords = regexp.MustCompile(`(?i)option|setting|credit|about|help|how.?to|score|leader|sound|music|mute|audio|volume|pause|restart|replay|again|language|full.?screen`)
	// These buttons can have effects outside the page, so they are never clicked.
	harmfulWords = regexp.MustCompile(`(?i)delete|remove|erase|reset|buy|\bpay|purchase|donate|log.?(in|out)|sign.?(in|up|out)|share|tweet|upload|download|install`)
)

func oddsOf(target probe.Target) odds {
	switch {
	case sideMenuWords.MatchString(target.Label):
		return remote
	case startWords.MatchString(target.Label):
		return likely
	}
	return plausible
}

// targets lists the buttons and canvas texts that are visible after the last step, most promising first.
func (p *play) targets() []probe.Target {
	offers := p.trace.Activity.Offers
	targets := slices.DeleteFunc(slices.Clone(offers.Targets), func(t probe.Target) bool {
		return t.Kind == probe.Field || t.Last < p.readySlot() || harmfulWords.MatchString(t.Label) || t.Kind == probe.CanvasText && !offers.HearsClicks
	})
	slices.SortStableFunc(targets, func(a, b probe.Target) int { return cmp.Compare(oddsOf(a), oddsOf(b)) })
	return targets[:min(len(targets), mostTargets)]
}

type startKey struct {
	code string
	odds odds
}

var (
	keyHint = regexp.MustCompile(`(?i)\b(?:press|hit)\W+(?:the\W+)?(\w+)`)
	// confirmKeys select a menu item in games that do not use Enter.
	confirmKeys = []string{"Digit1", "KeyZ", "KeyX"}
	// menuKeys usually pause a game, end it or start it again. So each is tried alone, and not among the controls.
	menuKeys = []string{"KeyP", "KeyR", "KeyN", "KeyM", "Escape"}
	// mainKeys are each held long enough for a run or a jump. A pause follows, for the slide or the fall.
	mainKeys = []string{"ArrowRight", "Space", "ArrowUp", "ArrowLeft", "ArrowDown"}
	// usualKeys are tried even if the game's code does not mention them, because an engine or a lookup table may handle
	// them.
	usualKeys = []string{"KeyD", "KeyW", "KeyA", "KeyS", "KeyZ", "KeyX"}
)

// startKeys lists the keys that a title may wait for.
func startKeys(offers *probe.Offers) []startKey {
	var keys []startKey
	add := func(code string, chance odds) {
		if !slices.ContainsFunc(keys, func(k startKey) bool { return k.code == code }) {
			keys = append(keys, startKey{code, chance})
		}
	}
	for _, text := range slices.Sorted(maps.Keys(offers.Texts)) {
		if hint := keyHint.FindStringSubmatch(text); hint != nil && !sideMenuWords.MatchString(text) {
			if key, err := probe.LookupKey(hint[1]); err == nil {
				add(key.Code, likely)
			}
		}
	}
	add("Enter", likely)
	add("Space", likely)
	for _, key := range offers.Keys {
		if slices.Contains(confirmKeys, key.Code) {
			add(key.Code, plausible)
		} else if slices.Contains(menuKeys, key.Code) {
			add(key.Code, remote)
		}
	}
	return keys
}

// controlSteps uses the mouse and each key that may steer the game.
func controlSteps(offers *probe.Offers, at time.Duration) (steps []step) {
	if offers.HearsMoves {
		for range 4 {
			steps = append(steps, step{at: at, action: "move 40,10"})
			at += probe.Slot / 2
		}
	}
	if !offers.HearsKeys {
		return steps
	}
	var others []string
	for _, key := range offers.Keys {
		isOrdinary := key.Text != "" && key.Value != "Enter" || key.Code == "ShiftLeft"
		if isOrdinary && !slices.Contains(slices.Concat(mainKeys, menuKeys, usualKeys), key.Code) {
			others = append(others, key.Code)
		}
	}
	others = slices.Concat(usualKeys, others)
	const held, letGo = 2 * probe.Slot, probe.Slot
	for _, code := range mainKeys {
		steps = append(steps, step{at: at, action: "down " + code}, step{at: at + held, action: "up " + code})
		at += held + letGo
	}
	for _, code := range others[:min(len(others), mostOtherKeys)] {
		steps = append(steps, step{at: at, action: "down " + code, isSpare: true}, step{at: at + probe.Slot, action: "up " + code})
		at += probe.Slot
	}
	return steps
}

// repeated returns a move that does one action eight times, to get through dialogue or story pages.
func repeated(slot int, action string) move {
	const times, slotsApart = 8, 2
	var steps []step
	for i := range times {
		steps = append(steps, step{at: timeOf(slot + slotsApart*i), action: action})
	}
	return newMove(single, remote, steps...)
}

func clickAt(screen probe.Box, across, down float64) string {
	return fmt.Sprintf("click %.0f,%.0f", screen.X+across*screen.Width, screen.Y+down*screen.Height)
}

// sweepOf returns a move that clicks down some columns of the screen, one click in each slot. columns are fractions of
// the screen's width.
func sweepOf(chance odds, slot int, screen probe.Box, columns ...float64) move {
	// A button is usually at least 1/16 of the screen high, so one of the rows will hit it.
	const rows = 16
	var steps []step
	for _, across := range columns {
		for row := range rows {
			steps = append(steps, step{at: timeOf(slot + len(steps)), action: clickAt(screen, across, (float64(row)+0.5)/rows)})
		}
	}
	m := newMove(sweep, chance, steps...)
	m.until = timeOf(slot + len(steps) + 1)
	return m
}

// clicksThatWorked finds the clicks of a sweep that started the most new code, and returns each as a move of its own.
func (p *play) clicksThatWorked(swept move, result *play, gains []probe.PartID) (moves []move) {
	news := map[int]int{}
	for _, id := range gains {
		news[result.firstSlots[id]]++
	}
	clicks := slices.DeleteFunc(slices.Clone(swept.steps), func(s step) bool { return news[probe.SlotAt(s.at)] == 0 })
	if len(clicks) == 0 {
		return nil
	}
	// The first effective click is always kept, because it may have opened the screen on which the later clicks worked.
	slices.SortStableFunc(clicks[1:], func(a, b step) int { return news[probe.SlotAt(b.at)] - news[probe.SlotAt(a.at)] })
	const mostClicks = 3
	for _, click := range clicks[:min(len(clicks), mostClicks)] {
		if !p.tried[click.action] {
			moves = append(moves, newMove(single, likely, step{at: swept.steps[0].at, action: click.action}))
		}
	}
	return moves
}
