package remote

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// docs/protocol.md describes the messages. This file writes them, and decode.go reads what a game sends.
//
// The manual leaves out two things that only loopscope's own probes use, and that may change. A page's
// probe sends a "labels" message, which is ignored from any other game. And after the first settings, the
// inspector sends its probes an "input" command named "start". A page waits for that command, for at most
// 5 s.
const (
	version    = 1
	maxMessage = 8 << 20
	maxParams  = 256

	// heartbeat is how often the inspector sends an "alive" message.
	heartbeat = time.Second

	// These limits leave room in a message for other frames, and for base64, which makes a snapshot a
	// third larger. A snapshot over maxStateBytes (2 MiB) is not sent.
	maxFrameBytes = maxMessage / 2
	maxStateBytes = maxMessage / 4
)

// The types of message.
const (
	typeHello   = "hello"
	typeStatus  = "status"
	typeFrames  = "frames"
	typePicture = "picture"
	typeBye     = "bye"
	typeWelcome = "welcome"
	typeAlive   = "alive"
	typeCommand = "command"
	typeRefused = "refused"
)

// message is any message that this package sends, from a game or from the inspector. Type decides which fields are used.
type message struct {
	Type    string            `json:"type"`
	Version int               `json:"version,omitempty"`
	Name    string            `json:"name,omitempty"`
	Can     []loopcore.Op     `json:"can,omitempty"`
	Frames  []json.RawMessage `json:"frames,omitempty"`
	Status  *sentStatus       `json:"status,omitempty"`
	Image   []byte            `json:"image,omitempty"`
	Command *loopcore.Command `json:"command,omitempty"`
	Reason  string            `json:"reason,omitempty"`
}

type sentStatus struct {
	Paused       bool             `json:"paused"`
	AtBreakpoint bool             `json:"breakpoint"`
	Reason       string           `json:"reason,omitempty"`
	Frame        int64            `json:"frame"`
	Tick         int64            `json:"tick"`
	Settings     loopcore.Patch   `json:"settings,omitempty"`
	Params       []loopcore.Param `json:"params,omitempty"`
}

// allCommands returns the commands that every Go game obeys. The game's status says which settings Set can change.
func allCommands() []loopcore.Op {
	return []loopcore.Op{loopcore.Pause, loopcore.Resume, loopcore.StepUpdate, loopcore.StepFrame, loopcore.Break, loopcore.Set}
}

func hello(name string, s loopcore.Status) message {
	return message{Type: typeHello, Version: version, Name: name, Can: allCommands(), Status: encodeStatus(s)}
}

func encodeStatus(s loopcore.Status) *sentStatus {
	sent := &sentStatus{Paused: s.Paused, AtBreakpoint: s.AtBreakpoint, Reason: s.Reason, Frame: s.Frame.Index, Tick: s.Frame.Tick}
	sent.Settings = s.Settings.Patch()
	if s.OwnLoop {
		maps.DeleteFunc(sent.Settings, func(key, _ string) bool { return !slices.Contains(s.OwnKeys, key) })
	}
	for _, p := range s.Params[:min(len(s.Params), maxParams)] {
		if finite(*p.Value) && finite(p.Min) && finite(p.Max) {
			sent.Params = append(sent.Params, p)
		}
	}
	return sent
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

type sentFrame struct {
	loopcore.Frame
	*loopcore.Memory // It is nil if unknown.

	Watches []wireWatch      `json:"watches,omitempty"`
	Zones   []loopcore.Zone  `json:"zones,omitempty"`
	Events  []loopcore.Event `json:"events,omitempty"`
	State   []byte           `json:"state,omitempty"`
}

type wireWatch struct {
	Name  string    `json:"name"`
	Value anyNumber `json:"value"`
}

// encodeFrame returns a frame as JSON. If the frame is too large for a message, it drops the details and
// sets the Gap flag. It returns nil for an invalid frame, which the inspector would refuse.
func encodeFrame(r *loopcore.Report) []byte {
	if r.Check() != nil {
		return nil
	}
	sent := sentFrame{Frame: r.Frame, Zones: r.Zones, Events: r.Events}
	if r.Memory.Known() {
		sent.Memory = &r.Memory
	}
	if len(r.State) <= maxStateBytes {
		sent.State = r.State
	}
	for _, watch := range r.Watches {
		sent.Watches = append(sent.Watches, wireWatch{watch.Name, anyNumber(watch.Value)})
	}
	data, err := json.Marshal(sent)
	if err != nil || len(data) > maxFrameBytes {
		r.Flags |= loopcore.Gap
		data, _ = json.Marshal(sentFrame{Frame: r.Frame}) // This cannot fail, because Check found every number finite.
	}
	return data
}
