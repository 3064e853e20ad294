package framefile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// Part is the frames whose intervals start from one time, and before another.
// Times count from the file's start. A To of 0 is its end.
type Part struct{ From, To time.Duration }

func (p Part) String() string {
	if p.To == 0 {
		return fmt.Sprintf("the frames from %g s on", p.From.Seconds())
	}
	return fmt.Sprintf("the frames from %g s to %g s", p.From.Seconds(), p.To.Seconds())
}

// cutter passes on the frames of a part.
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

// EarlierSettings holds the last event for each setting and parameter, from the
// frames before a part. They belong before the events of its first frame.
type EarlierSettings []loopcore.Event

// Keep takes the events of the next frame.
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
