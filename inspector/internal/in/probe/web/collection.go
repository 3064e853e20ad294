package web

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/loopscope/loopscope/inspector/internal/in/code"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

// collection is what modelled.collect returns in the script. A page can change what the probe relies on, so this
// report is validated with probe.Trace.Check before it is judged. If it is over the limits, or its times or counts
// do not fit the run, the verdict is unknown, with the cause.
type collection struct {
	Times      []float64           `json:"times"`
	Drawn      []bool              `json:"drawn"`
	Series     []collectedSeries   `json:"series"`
	Values     []byte              `json:"values"` // These are 32-bit floats, one series after another.
	Snapshots  []map[string][]byte `json:"snapshots"`
	AddedCalls map[string]int      `json:"addedCalls"`
	UsesWorker bool                `json:"usesWorker"`
	Unseen     []string            `json:"unseen"`
	Hints      []string            `json:"hints"`
	// FailedScripts has the address of each script element that did not run.
	FailedScripts []string `json:"failedScripts"`

	Stacks    [][]stackCall      `json:"stacks"`
	Texts     []probe.Text       `json:"texts"`
	ChangedAt float64            `json:"changedAt"`
	State     *collectedState    `json:"state"`
	Activity  *collectedActivity `json:"activity"`
	Trial     collectedTrial     `json:"trial"`
}

type collectedTrial struct {
	OwnStep float64               `json:"ownStep"`
	Totals  []probe.Totals        `json:"totals"`
	Watches map[string][]*float64 `json:"watches"` // A value that is not finite is nil.
}

func (c collectedTrial) trial() *probe.Trial {
	t := &probe.Trial{OwnStep: c.OwnStep, Totals: c.Totals}
	for _, name := range slices.Sorted(maps.Keys(c.Watches)) {
		watch := probe.Series{Name: name}
		for _, value := range c.Watches[name] {
			watch.Values = append(watch.Values, *cmp.Or(value, new(math.NaN())))
		}
		t.Watches = append(t.Watches, watch)
	}
	return t
}

type collectedSeries struct {
	probe.SeriesID
	Name string `json:"name"`
	// Stack is an index into collection.Stacks: the stack trace of the draw call.
	Stack int `json:"stack"`
}

type stackCall struct {
	URL    string `json:"url"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Caller string `json:"caller"`
}

const floatBytes = 4

func floatsIn(data []byte) []float32 {
	floats := make([]float32, len(data)/floatBytes)
	for i := range floats {
		floats[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[floatBytes*i:]))
	}
	return floats
}

func (c *collection) trace(plan probe.Plan, catalog *code.Catalog) (probe.Trace, error) {
	if err := probe.CheckSize(len(c.Times), len(c.Series)); err != nil {
		return probe.Trace{}, err
	}
	if len(c.Values) != floatBytes*len(c.Times)*len(c.Series) {
		return probe.Trace{}, errors.New("its values do not match its refreshes and its drawn numbers")
	}
	t := probe.Trace{Times: c.Times, Drawn: c.Drawn, AddedCalls: c.AddedCalls, Unseen: c.Unseen, Hints: c.Hints, Texts: c.Texts, ChangedAt: c.ChangedAt}
	sites := make([]probe.Site, len(c.Stacks))
	for i, stack := range c.Stacks {
		sites[i] = authorsSite(stack, placeFinder{catalog: catalog})
	}
	values := floatsIn(c.Values)
	for n, heard := range c.Series {
		s := probe.Series{SeriesID: heard.SeriesID, Name: heard.Name, Values: make([]float64, len(c.Times))}
		if heard.Stack >= 0 && heard.Stack < len(sites) {
			s.Site = sites[heard.Stack]
		}
		if s.Name == "" {
			s.Name = thingDrawnBy(s.Site.Function)
		}
		for i := range s.Values {
			s.Values[i] = float64(values[n*len(c.Times)+i])
		}
		t.Series = append(t.Series, s)
	}
	for _, heard := range c.Snapshots {
		snapshot := probe.Snapshot{}
		for key, data := range heard {
			snapshot[key] = floatsIn(data)
		}
		t.Snapshots = append(t.Snapshots, snapshot)
	}
	if c.UsesWorker {
		t.Untimed = errors.New("it keeps time or draws in a worker, whose clocks cannot be modelled")
	}
	if plan.Trial != nil {
		t.Trial = c.Trial.trial()
	}
	if plan.State != nil {
		var err error
		if t.State, err = c.State.state(catalog); err != nil {
			return probe.Trace{}, err
		}
	}
	return t, t.Check(plan)
}

// drawingName matches drawCloud and draw_cloud, but not drawing.
var drawingName = regexp.MustCompile(`^(?:draw|render|paint)([A-Z_]\w*)$`)

// vagueNames often follow "draw" or "render" in a function's name, but do not name an object of the game.
var vagueNames = []string{"All", "Default", "Frame", "Game", "Image", "Loop", "Rect", "Scene"}

// Names shorter than shortestName are ignored, because they probably come from a minifier.
const shortestName = 3

// thingDrawnBy guesses what a function draws from its name: "Cloud.draw" and "drawCloud" both give "Cloud". It
// returns "" if the name gives no hint.
func thingDrawnBy(caller string) string {
	caller, _, _ = strings.Cut(caller, " [as ")
	owner, method, isMethod := strings.Cut(caller, ".")
	if !isMethod {
		return thingInName(caller)
	}
	isNamed := owner != "Object" && owner != "Window" && len(owner) >= shortestName && !strings.Contains(owner, "<")
	switch {
	case !isNamed:
		return thingInName(method)
	case unicode.IsLower(rune(owner[0])):
		// A class's name starts with a capital. This owner may be only a class helper's variable, as in "ctor.drawCloud".
		return cmp.Or(thingInName(method), owner)
	}
	return owner
}

// thingInName returns "Cloud" for "drawCloud", or "" if the function's name has no such part.
func thingInName(function string) string {
	match := drawingName.FindStringSubmatch(function)
	if match == nil {
		return ""
	}
	thing := strings.TrimPrefix(match[1], "_")
	if len(thing) < shortestName || slices.Contains(vagueNames, thing) {
		return ""
	}
	return thing
}
