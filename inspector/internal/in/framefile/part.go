package framefile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Part selects the frames that start at or after From, and before To. Both are measured from the start of the
// file. A To of 0 means the end of the file.
type Part struct{ From, To time.Duration }

func (p Part) String() string {
	if p.To == 0 {
		return fmt.Sprintf("the frames from %g s on", p.From.Seconds())
	}
	return fmt.Sprintf("the frames from %g s to %g s", p.From.Seconds(), p.To.Seconds())
}

// cutter passes on only the frames that are in a Part.
type cutter struct {
	Part
	each     func(*loopcore.Report)
	now      time.Duration
	hasBegun bool
	settings EarlierSettings
}

func (c *cutter) add(r *loopcore.Report) {
	start := c.now
	c.now += r.Interval
	switch {
	case start < c.From:
		c.settings.Keep(r.Events)
	case c.To != 0 && start >= c.To:
	case !c.hasBegun:
		c.hasBegun = true
		first := *r
		first.Events = slices.Concat(c.settings, r.Events)
		c.each(&first)
	default:
		c.each(r)
	}
}

// EarlierSettings holds the latest change to each setting and parameter, from the frames before a Part. Put
// these events before those of the part's first frame, so that the part starts with the right settings.
type EarlierSettings []loopcore.Event

// Keep records any changes of settings among the next frame's events.
func (s *EarlierSettings) Keep(events []loopcore.Event) {
	// A setting's event is named key=value.
	keyOf := func(e loopcore.Event) string {
		key, _, _ := strings.Cut(e.Name, "=")
		return key
	}
	for _, e := range events {
		if e.Kind == loopcore.EventSetting || e.Kind == loopcore.EventParam {
			*s = slices.DeleteFunc(*s, func(old loopcore.Event) bool { return old.Kind == e.Kind && keyOf(old) == keyOf(e) })
			*s = append(*s, e)
		}
	}
}
