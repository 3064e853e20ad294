package session

import (
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// played builds the history of a page that draws ten frames a second.
type played struct{ loopcore.History }

// run adds a run of some seconds, with some events in the frames of those numbers.
func (p *played) run(seconds int64, events map[int64]string) *played {
	for index := int64(1); index <= 10*seconds; index++ {
		r := loopcore.Report{Frame: loopcore.Frame{Index: index, Interval: time.Second / 10, Slow: 1}}
		names := events[index]
		if index == 1 {
			r.Flags = loopcore.Restarted
			names += " page_width page_height page_loaded"
		}
		for name := range strings.FieldsSeq(names) {
			r.Events = append(r.Events, loopcore.Event{Kind: loopcore.EventInput, Name: name, Value: 640})
		}
		p.Append(&r)
	}
	return p
}

func TestMyPlaySaysWhatItIs(t *testing.T) {
	space := map[int64]string{21: "Space"}
	dropped := new(played)
	dropped.Keep(1)
	dropped.run(300, map[int64]string{2990: "Space"})
	for name, c := range map[string]struct {
		played      *played
		selection   Span
		text, doubt string
		inputs      int // With -1, the check is to explore.
	}{
		"no frame":          {new(played), Span{}, "pressed no key", "", -1},
		"no key":            {new(played).run(5, nil), Span{}, "pressed no key", "", -1},
		"a play":            {new(played).run(14, space), Span{}, "Your play, 0 to 13.9 s.", "", 1},
		"a key just now":    {new(played).run(3, space), Span{}, "Your play, 0 to 4.5 s.", "", 1},
		"left running":      {new(played).run(100, space), Span{}, "Your play, 0 to 32 s.", "", 1},
		"too long":          {new(played).run(700, map[int64]string{5901: "Space", 6500: "Enter"}), Span{}, "0 to 600 s.", "first 10 minutes", 1},
		"reloaded":          {new(played).run(14, space).run(5, nil), Span{}, "before the game restarted, 0 to 13.9 s.", "", 1},
		"played again":      {new(played).run(14, space).run(8, space), Span{}, "Your play, 0 to 7.9 s.", "", 1},
		"a range":           {new(played).run(14, map[int64]string{21: "Space", 120: "Enter"}), Span{50, 91}, "part of your play, 5 to 9 s.", "", 1},
		"a range of no key": {new(played).run(14, space).run(9, nil), Span{150, 191}, "part of your play, 1 to 5 s.", "", 0},
		"across a reload":   {new(played).run(14, nil).run(9, space), Span{100, 191}, "part of your play, 0 to 5 s.", "restarted within", 1},
		"a late range":      {new(played).run(700, space), Span{6500, 6600}, "not your play", "more than 10 minutes after", -1},
		"saved data":        {new(played).run(14, map[int64]string{1: "page_stored_keys", 21: "Space"}), Span{}, "Your play", "localStorage", 1},
		"a second page":     {new(played).run(14, map[int64]string{1: "page_linked", 21: "Space"}), Span{}, "not your play", "attach that page", -1},
		"a dropped start":   {dropped, Span{}, "not your play", "no longer in the timeline", -1},
	} {
		play := playIn(&c.played.History, c.selection, true)
		doubts := strings.Join(play.Doubts, " ")
		if !strings.Contains(play.Text, c.text) || !strings.Contains(doubts, c.doubt) || (doubts == "") != (c.doubt == "") {
			t.Errorf("%s: it says %q, and doubts %q", name, play.Text, doubts)
		}
		script := play.Recorded.Script
		if explores := c.inputs < 0; (script == nil) != explores || play.Exists() == explores || !explores && len(script) != c.inputs {
			t.Errorf("%s: the script is %v, until %v", name, script, play.Until)
		}
		if c.inputs > 0 && (play.Recorded.Width != 640 || len(play.Recorded.Refreshes) == 0) {
			t.Errorf("%s: the page is %d px wide, with %d frame times", name, play.Recorded.Width, len(play.Recorded.Refreshes))
		}
	}
}
