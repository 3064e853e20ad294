// Package findings names what is wrong with a run from what its frames show,
// and looks for a setting that cures it. docs/findings.md gives each rule.
package findings

import (
	"cmp"
	"maps"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// Finding is one diagnosed problem. Its JSON is a promise to users.
type Finding struct {
	ID       string         `json:"id"`
	Evidence string         `json:"evidence"`
	Cause    string         `json:"cause"`
	Advice   string         `json:"advice"`
	Fix      map[string]any `json:"fix,omitempty"`
	StandIn  bool           `json:"stand_in,omitempty"` // the fix was tried on a model of the game
	First    int64          `json:"first_frame"`        // of the frames concerned
	Last     int64          `json:"last_frame"`

	Patch    loopcore.Patch `json:"-"` // Fix, ready to apply
	From, To int64          `json:"-"` // those frames, counting all that were added from 0

	weight  float64 // decides between two of one ID
	stretch *stretch
}

// rule finds one kind of problem. Symptoms are the kinds that it explains.
type rule struct {
	id       string
	detect   func(*stretch) *Finding
	symptoms []string
	cures    func(*stretch) []loopcore.Patch
	code     string // what to change where no setting helps
}

// rules stand in order of harm.
var rules = []rule{
	{"unstable", unstable, nil, shorterStepOr("integrator", "semi-implicit"),
		"Use a shorter step, a softer force, or an integrator that updates the speed before the position."},
	{"spiral", spiral, []string{"lost-time", "lost-input", "hitch", "cap-aliasing", "flutter", "beat"}, longerSteps,
		"Make an update cheaper, or its step longer, until it costs well under the time that it covers."},
	{"frame-dependent", frameDependent, []string{"flutter", "beat"}, ourLoop,
		"Add each frame's time to an accumulator, and update in fixed steps while it holds one."},
	{"lost-time", lostTime, []string{"flutter", "beat"}, looserLimits,
		"Raise the limit on updates or time in one frame, or use a longer step."},
	{"tunnelling", tunnelling, nil, shorterStepOr("collision", "swept"),
		"Test the whole path of each update against the wall, not only its end."},
	{"lost-input", lostInput, nil, param("read", "latched"),
		"Latch each press when it arrives, and clear it only when an update has read it."},
	{"drift", drift, nil, param("precision", "float64"),
		"Keep clocks and positions in float64, or count whole ticks."},
	{"cap-aliasing", capAliasing, []string{"flutter", "beat"}, ourLoop,
		"Move the cap's deadline on by 1/fps after each frame; do not restart it from the frame's time."},
	{"hitch", hitch, nil, nil,
		"No timestep cures a stall. Find the work in those frames with zones, then spread it out or move it off the loop."},
	{"flutter", flutter, []string{"beat"}, ourLoop,
		"Smooth the measured time before adding it, as loopcore's smooth loop does, and interpolate when drawing."},
	{"beat", beat, nil, interpolation,
		"Keep the previous position, and draw previous + (current - previous) * accumulator / step."},
}

// IDs lists the kinds of finding, the worst first.
func IDs() []string {
	ids := make([]string, len(rules))
	for i, r := range rules {
		ids[i] = r.id
	}
	return ids
}

func rank(id string) int { return slices.IndexFunc(rules, func(r rule) bool { return r.id == id }) }

// Has reports whether one of the findings is of a kind.
func Has(findings []Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.ID == id })
}

// longestStretch bounds the memory. A longer run is judged in parts.
const longestStretch = 1 << 20

// Analyzer takes frames one at a time, and judges each stretch in which no
// setting changed. The zero value is ready.
type Analyzer struct {
	// Settings are the loop's, if they are known and its reports carry none.
	Settings *loopcore.Settings
	// DisplayHz is the rate of the chances to draw, if they came from a file.
	DisplayHz float64

	keepStalls bool
	follower   recording.Player
	params     map[string]float64
	open       *stretch
	added      int64
	found      []Finding
	stalls     []int64 // the frames' indexes
}

// Add takes the next frame.
func (a *Analyzer) Add(r *loopcore.Report) {
	const breaks = loopcore.Changed | loopcore.Restarted | loopcore.Gap
	if a.open != nil && (r.Flags&breaks != 0 || len(a.open.frames) == longestStretch) {
		a.close()
	}
	if len(r.Events) > 0 {
		a.follow(r)
	}
	if a.open == nil {
		a.open = a.begin(r)
	}
	a.open.add(r)
	a.added++
}

func (a *Analyzer) follow(r *loopcore.Report) {
	_ = a.follower.Play(r) // with no game to run, it cannot fail
	for _, e := range r.Events {
		if e.Kind == loopcore.EventParam && len(a.params) < 256 {
			if a.params == nil {
				a.params = map[string]float64{}
			}
			a.params[e.Name] = e.Value
		}
	}
}

func (a *Analyzer) begin(r *loopcore.Report) *stretch {
	s := &stretch{place: a.added, first: r.Frame, displayHz: a.DisplayHz, params: maps.Clone(a.params)}
	if s.settings, s.known = a.follower.Settings(); a.Settings != nil {
		s.settings, s.known = *a.Settings, true
	}
	if r.Flags&loopcore.Restarted == 0 {
		s.before = slices.Clone(r.Watches)
	}
	return s
}

func (a *Analyzer) close() {
	s := a.open
	a.open = nil
	if a.keepStalls {
		for _, i := range s.stalls() {
			a.stalls = append(a.stalls, s.first.Index+int64(i))
		}
	}
	var explained []string
	for _, r := range rules {
		if slices.Contains(explained, r.id) || !s.tells(r.id) {
			continue
		}
		f := r.detect(s)
		if f == nil {
			continue
		}
		explained = append(explained, r.symptoms...)
		f.ID, f.Advice, f.stretch = r.id, r.code, s
		f.First, f.Last = s.first.Index+f.From, s.first.Index+f.To
		f.From, f.To = s.place+f.From, s.place+f.To
		if i := slices.IndexFunc(a.found, func(g Finding) bool { return g.ID == r.id }); i < 0 {
			a.found = append(a.found, *f)
		} else if f.weight > a.found[i].weight {
			a.found[i] = *f
		}
	}
}

// Findings ends the run, and lists its problems, the worst first. It tries no fix.
func (a *Analyzer) Findings() []Finding {
	if a.open != nil {
		a.close()
	}
	found := append([]Finding{}, a.found...)
	slices.SortFunc(found, func(f, g Finding) int { return cmp.Compare(rank(f.ID), rank(g.ID)) })
	return found
}
