package remote

import (
	"strings"
	"sync"

	"github.com/loopscope/loopscope/loopcore"
)

// meddling passes an inspector's commands to the game, and remembers enough to
// undo them. What the game chose for itself is left alone.
type meddling struct {
	target loopcore.Target

	mu      sync.Mutex
	status  loopcore.Status
	undo    loopcore.Patch
	points  loopcore.Breakpoints
	holding bool // the inspector has paused the game
	lapsed  bool // its breakpoints are off while it is silent
}

func (m *meddling) see(s loopcore.Status) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.status = s
}

// hear takes each message from the inspector. The command may be nil.
func (m *meddling) hear(c *loopcore.Command) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lapsed {
		m.lapsed = false
		m.target.Send(loopcore.Command{Op: loopcore.Break, Breakpoints: m.points})
	}
	if c == nil {
		return
	}
	switch c.Op {
	case loopcore.Set:
		m.undo = m.present(c.Patch).With(m.undo)
	case loopcore.Break:
		m.points = c.Breakpoints
		m.holding = m.holding || m.armed()
	case loopcore.Resume:
		m.holding = m.armed()
	case loopcore.Input:
	default:
		m.holding = true
	}
	m.target.Send(*c)
}

func (m *meddling) armed() bool { return m.points != loopcore.Breakpoints{} }

// present returns the game's values for the keys of a patch.
func (m *meddling) present(patch loopcore.Patch) loopcore.Patch {
	values := loopcore.Patch{}
	for name := range patch {
		if key, err := loopcore.LookupKey(name); err == nil && !m.status.OwnLoop {
			values[key.Name] = key.Text(m.status.Settings)
		}
		for _, p := range m.status.Params {
			// Check knows the spellings of a name.
			if strings.HasPrefix(name, loopcore.ParamPrefix) && (loopcore.Patch{name: p.Text()}).Check([]loopcore.Param{p}) == nil {
				values[loopcore.ParamPrefix+p.Name] = p.Text()
			}
		}
	}
	return values
}

// letGo lets the game run, for an inspector that is silent or gone.
func (m *meddling) letGo(gone bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lapsed = m.armed(); m.lapsed {
		m.target.Send(loopcore.Command{Op: loopcore.Break})
	}
	if gone && len(m.undo) > 0 {
		m.target.Send(loopcore.Command{Op: loopcore.Set, Patch: m.undo})
	}
	if m.holding {
		m.target.Send(loopcore.Command{Op: loopcore.Resume})
	}
	m.holding = m.armed()
}
