package explore_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/judge/explore"
)

// screen is one state of a fake page.
type screen struct {
	// lines run in each frame while it shows.
	lines   []int
	buttons []string
	// leadsTo has the screen that follows each key's code, each selector, and "picture" for a click on a button with no text.
	leadsTo map[string]string
	// after is the screen that follows by itself, once this one has lasted.
	after  string
	lasts  time.Duration
	throws bool
	leaves bool
}

// page is a probe.Player that starts on the screen "title".
type page struct {
	screens map[string]screen
	lines   int

	mu      sync.Mutex
	plays   int
	clicked []string
}

func nameOf(in probe.Input) string {
	switch {
	case in.Action == probe.KeyDown:
		return in.Key.Code
	case in.Action == probe.MouseMove && in.X > 150 && in.X < 250 && in.Y > 400 && in.Y < 440:
		return "picture"
	}
	return in.Selector
}

func (p *page) Play(_ context.Context, plan probe.Plan) (probe.Trace, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.plays++
	offers := &probe.Offers{HearsKeys: true, HearsClicks: true, Screen: probe.Box{Width: 640, Height: 480}}
	activity := &probe.Activity{Offers: offers}
	for line := range p.lines {
		activity.Lines = append(activity.Lines, probe.PartID{Line: line})
	}
	frames := map[int][]uint8{}
	now, since := p.screens["title"], 0
	for slot := range probe.SlotAt(plan.Start) {
		for _, in := range plan.Script {
			if probe.SlotAt(in.At) != slot {
				continue
			}
			p.clicked = append(p.clicked, in.Selector)
			if next, ok := now.leadsTo[nameOf(in)]; ok {
				now, since = p.screens[next], slot
			}
		}
		if now.after != "" && slot-since >= probe.SlotAt(now.lasts) {
			now, since = p.screens[now.after], slot
		}
		if now.throws {
			return probe.Trace{}, probe.Undecided{Reason: "it throws TypeError"}
		}
		offers.Leaves = offers.Leaves || now.leaves
		for _, line := range now.lines {
			frames[line] = append(append(frames[line], make([]uint8, slot-len(frames[line]))...), 15)
		}
		for _, label := range now.buttons {
			if !slices.ContainsFunc(offers.Targets, func(t probe.Target) bool { return t.Label == label }) {
				offers.Targets = append(offers.Targets, probe.Target{Kind: probe.Button, Label: label, Where: "#" + label, First: slot})
			}
			offers.Targets[slices.IndexFunc(offers.Targets, func(t probe.Target) bool { return t.Label == label })].Last = slot
		}
	}
	for line, counts := range frames {
		activity.Parts = append(activity.Parts, probe.Part{PartID: probe.PartID{Line: line}, Frames: counts})
	}
	return probe.Trace{Activity: activity, State: &probe.State{}}, nil
}

// exploreWith has each play take some time.
func exploreWith(t *testing.T, p *page, each time.Duration) explore.Found {
	t.Helper()
	now := func() time.Time { return time.Time{}.Add(time.Duration(p.plays) * each) }
	found, err := explore.Explore(t.Context(), p, explore.Options{Now: now, OnPlay: func() {}})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

var level = screen{lines: []int{1, 2, 3, 4}}

func TestTheWayIntoAGameIsFound(t *testing.T) {
	for name, c := range map[string]struct {
		screens map[string]screen
		want    string
	}{
		"a moving title": {want: "0.5s press Space", screens: map[string]screen{
			"title": {lines: []int{0}, leadsTo: map[string]string{"Space": "level"}},
		}},
		"a second menu that runs no line": {want: "0.5s click #Play; 1s click #Forest", screens: map[string]screen{
			"title": {buttons: []string{"Options", "Play"}, leadsTo: map[string]string{"#Play": "maps"}},
			"maps":  {buttons: []string{"Forest"}, leadsTo: map[string]string{"#Forest": "level"}},
		}},
		"one key for each of two menus": {want: "0.5s press Enter; 1s press Enter", screens: map[string]screen{
			"title":  {leadsTo: map[string]string{"Enter": "heroes"}},
			"heroes": {lines: []int{0}, leadsTo: map[string]string{"Enter": "level"}},
		}},
		"a dead end that runs a line": {want: "0.5s click #B", screens: map[string]screen{
			"title":   {buttons: []string{"A", "B"}, leadsTo: map[string]string{"#A": "gallery", "Enter": "gallery", "#B": "level"}},
			"gallery": {lines: []int{0}},
		}},
		"a long logo": {want: "6.25s click #Start", screens: map[string]screen{
			"title": {after: "menu", lasts: 6 * time.Second},
			"menu":  {buttons: []string{"Start"}, leadsTo: map[string]string{"#Start": "level"}},
		}},
		"a button that is a picture": {want: "0.5s click 192,405", screens: map[string]screen{
			"title": {lines: []int{0}, leadsTo: map[string]string{"picture": "level"}},
		}},
		"a link to another site": {want: "0.5s press Enter", screens: map[string]screen{
			"title": {buttons: []string{"Play"}, leadsTo: map[string]string{"#Play": "shop", "Enter": "level"}},
			"shop":  {lines: []int{0, 1, 2, 3, 4}, leaves: true},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c.screens["level"] = level
			if found := exploreWith(t, &page{screens: c.screens, lines: 5}, 0); found.Text != c.want {
				t.Errorf("found %q, want %q", found.Text, c.want)
			}
		})
	}
}

func TestAButtonThatMayDoHarmIsNeverClicked(t *testing.T) {
	p := &page{lines: 1, screens: map[string]screen{"title": {buttons: []string{"DeleteSave", "BuyAndPlay", "Credits"}}}}
	exploreWith(t, p, 0)
	if !slices.Contains(p.clicked, "#Credits") || slices.Contains(p.clicked, "#DeleteSave") || slices.Contains(p.clicked, "#BuyAndPlay") {
		t.Errorf("it clicked %q", slices.Compact(p.clicked))
	}
}

func TestAnInputThatBreaksTheGameIsTold(t *testing.T) {
	p := &page{lines: 5, screens: map[string]screen{"title": {leadsTo: map[string]string{"Enter": "broken"}}, "broken": {throws: true}}}
	found := exploreWith(t, p, 0)
	if want := `With --input "0.5s press Enter", it throws TypeError.`; found.Text != "" || !slices.Contains(found.Warnings, want) {
		t.Errorf("found %q, with %q", found.Text, found.Warnings)
	}
}

func TestExploringKeepsToItsBudget(t *testing.T) {
	// Each screen has buttons that do nothing, and one that leads on.
	endless := func() *page {
		p := &page{lines: 100, screens: map[string]screen{}}
		for i := range p.lines {
			name := strings.Replace(fmt.Sprint("room", i), "room0", "title", 1)
			door := fmt.Sprint("Door", i)
			p.screens[name] = screen{lines: []int{i}, buttons: []string{"A", "B", "C", door}, leadsTo: map[string]string{"#" + door: fmt.Sprint("room", i+1)}}
		}
		return p
	}
	for each, want := range map[time.Duration]int{0: 61, 500 * time.Millisecond: 28, 2 * time.Second: 22, 10 * time.Second: 7} {
		p := endless()
		found := exploreWith(t, p, each)
		if isTold := len(found.Warnings) > 0; p.plays != want || isTold != (want < 21) {
			t.Errorf("with plays of %v it made %d, and not %d, with %q", each, p.plays, want, found.Warnings)
		}
	}
}
