package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// docs/protocol.md describes these messages.
const (
	version    = 1
	maxMessage = 8 << 20
	maxParams  = 256
)

// message is any message, either way. Type says which fields count.
type message struct {
	Type    string            `json:"type"`
	Version int               `json:"version,omitempty"`
	Name    string            `json:"name,omitempty"`
	Frames  []json.RawMessage `json:"frames,omitempty"`
	Status  *wireStatus       `json:"status,omitempty"`
	Command *loopcore.Command `json:"command,omitempty"`
}

type wireStatus struct {
	Paused   bool             `json:"paused"`
	Reason   string           `json:"reason,omitempty"`
	Frame    int64            `json:"frame"`
	Tick     int64            `json:"tick"`
	Settings loopcore.Patch   `json:"settings,omitempty"` // absent for a game with its own loop
	Params   []loopcore.Param `json:"params,omitempty"`
}

func statusToWire(s loopcore.Status) *wireStatus {
	w := &wireStatus{Paused: s.Paused, Reason: s.Reason, Frame: s.Frame.Index, Tick: s.Frame.Tick}
	if !s.OwnLoop {
		w.Settings = s.Settings.Patch()
	}
	for _, p := range s.Params[:min(len(s.Params), maxParams)] {
		if sum := *p.Value + p.Min + p.Max; !math.IsNaN(sum) && !math.IsInf(sum, 0) {
			w.Params = append(w.Params, p)
		}
	}
	return w
}

func (w *wireStatus) status() (loopcore.Status, error) {
	if w == nil {
		return loopcore.Status{}, errors.New("status is missing")
	}
	if len(w.Params) > maxParams || slices.ContainsFunc(w.Params, func(p loopcore.Param) bool { return p.Value == nil }) {
		return loopcore.Status{}, fmt.Errorf("there may be %d params, and each needs a value", maxParams)
	}
	settings, ownLoop := loopcore.Defaults(), w.Settings == nil
	for _, key := range loopcore.Keys() { // one from a later release is passed over
		if text, ok := w.Settings[key.Name]; ok {
			var err error
			if settings, err = settings.Apply(loopcore.Patch{key.Name: text}); err != nil && len(key.Choices) == 0 {
				return loopcore.Status{}, err
			}
			ownLoop = ownLoop || err != nil // a loop that we don't know is as good as the game's own
		}
	}
	return loopcore.Status{
		Settings: settings, Params: w.Params, Paused: w.Paused, Reason: w.Reason, OwnLoop: ownLoop,
		Frame: loopcore.Frame{Index: w.Frame, Tick: w.Tick},
	}, nil
}

type wireFrame struct {
	loopcore.Frame
	Watches []wireWatch      `json:"watches,omitempty"`
	Zones   []loopcore.Zone  `json:"zones,omitempty"`
	Events  []loopcore.Event `json:"events,omitempty"`
	State   []byte           `json:"state,omitempty"`
}

type wireWatch struct {
	Name  string    `json:"name"`
	Value anyNumber `json:"value"`
}

// anyNumber is a string where JSON has no number: "NaN", "+Inf" or "-Inf".
type anyNumber float64

func (n anyNumber) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(n), 'g', -1, 64)
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		text = strconv.Quote(text)
	}
	return []byte(text), nil
}

func (n *anyNumber) UnmarshalJSON(data []byte) error {
	text, err := strconv.Unquote(string(data))
	if err != nil {
		text = string(data)
	}
	if text == "null" { // as JavaScript writes NaN
		text = "NaN"
	}
	v, err := strconv.ParseFloat(text, 64)
	*n = anyNumber(v)
	return err
}

// encodeFrame sheds the detail of a frame that is too large for a message, and
// returns nil for one that the inspector would refuse.
func encodeFrame(r *loopcore.Report) []byte {
	if r.Check() != nil {
		return nil
	}
	w := wireFrame{Frame: r.Frame, Zones: r.Zones, Events: r.Events}
	if len(r.State) <= maxMessage/4 {
		w.State = r.State
	}
	for _, watch := range r.Watches {
		w.Watches = append(w.Watches, wireWatch{watch.Name, anyNumber(watch.Value)})
	}
	data, err := json.Marshal(w)
	if err != nil || len(data) > maxMessage/2 {
		r.Flags |= loopcore.Gap
		data, _ = json.Marshal(wireFrame{Frame: r.Frame}) // Check found it finite
	}
	return data
}

// frameDecoder fills in what a game leaves out, and passes over flags and events
// from a later release.
type frameDecoder struct {
	ownLoop bool
	last    loopcore.Frame
}

func (d *frameDecoder) decode(data []byte) (*loopcore.Report, error) {
	const absent = math.MinInt64
	w := wireFrame{Frame: loopcore.Frame{Display: absent, Game: absent, Shown: absent, Judder: absent, Slow: 1}}
	if err := json.Unmarshal(data, &w); err != nil {
		return nil, err
	}
	if w.Flags &= loopcore.Captured - 1; d.ownLoop {
		w.Flags |= loopcore.OwnLoop
	}
	if w.Display == absent {
		w.Display = w.Time
	}
	timed := w.Game != absent || w.Shown != absent || w.Step > 0
	if w.Game == absent {
		w.Game = time.Duration(float64(w.Tick) * w.Step * 1e9)
	}
	if w.Shown == absent {
		if w.Shown = w.Game; w.Flags&loopcore.Blended != 0 {
			w.Shown += time.Duration((w.Alpha - 1) * w.Step * 1e9)
		}
	}
	if w.Judder == absent {
		if w.Judder = 0; timed && d.last.Index > 0 && w.Index == d.last.Index+1 {
			w.Judder = time.Duration(float64(w.Shown-d.last.Shown)*w.Slow) - (w.Display - d.last.Display)
		}
	}
	d.last = w.Frame
	events := slices.DeleteFunc(w.Events, func(e loopcore.Event) bool { return e.Kind > loopcore.EventSetting })
	r := &loopcore.Report{Frame: w.Frame, Zones: w.Zones, Events: events, State: w.State}
	for _, watch := range w.Watches {
		r.Watches = append(r.Watches, loopcore.Watch{Name: watch.Name, Value: float64(watch.Value)})
	}
	return r, r.Check()
}
