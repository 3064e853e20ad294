package loopcore

import "time"

// These limit the zones in one frame, and the watches in one game. Any more are ignored.
const (
	MaxZones   = 4096
	MaxWatches = 64
)

// Zone is a named, timed section of one frame's work, as in a profiler.
type Zone struct {
	Name   string        `json:"name"`
	Start  time.Duration `json:"start_ns"` // from the start of the frame
	Length time.Duration `json:"length_ns"`
	Depth  int           `json:"depth"` // how many zones enclose it
}

// Watch is a named number from the game, which the inspector plots.
type Watch struct {
	Name  string
	Value float64
}

// Probe collects a game's zones and watches. Embed it in the Game's struct, and the loop finds it:
//
//	type game struct{ loopcore.Probe }
//
//	func (g *game) Update(dt float64) {
//		defer g.Zone("physics").End()
//		g.Watch("speed", g.speed)
//	}
//
// Use it only from the goroutine that runs the game.
type Probe struct {
	tracing bool
	depth   int
	frame   int32         // A frame counter, so that End ignores a Span from an earlier frame.
	start   time.Duration // When the frame began, by monotonic().
	zones   []Zone
	watches []Watch
}

func (p *Probe) probe() *Probe { return p }

// Span is an open zone.
type Span struct {
	probe        *Probe
	index, frame int32
}

// Zone starts timing. It costs next to nothing when no inspector is listening.
func (p *Probe) Zone(name string) Span {
	if !p.tracing {
		return Span{}
	}
	return p.begin(name)
}

func (p *Probe) begin(name string) Span {
	if len(p.zones) >= MaxZones {
		return Span{}
	}
	p.zones = append(p.zones, Zone{Name: name, Depth: p.depth, Start: monotonic() - p.start})
	p.depth++
	return Span{probe: p, index: int32(len(p.zones) - 1), frame: p.frame}
}

// End stops timing. A zone that is still open when its frame ends has no length.
func (s Span) End() {
	if s.probe != nil {
		s.close()
	}
}

func (s Span) close() {
	if p := s.probe; p.frame == s.frame {
		z := &p.zones[s.index]
		z.Length = monotonic() - p.start - z.Start
		p.depth = z.Depth
	}
}

// Watch sets a number, which every frame reports until it is set again.
func (p *Probe) Watch(name string, value float64) {
	for i := range p.watches {
		if p.watches[i].Name == name {
			p.watches[i].Value = value
			return
		}
	}
	if len(p.watches) < MaxWatches {
		p.watches = append(p.watches, Watch{name, value})
	}
}

func (p *Probe) clearZones() {
	p.zones = p.zones[:0]
	p.depth = 0
	p.frame++
}
