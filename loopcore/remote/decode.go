package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

// longestName keeps a game's name to one line of a terminal, in characters.
const longestName = 80

// refusal is a fault in what a game said.
type refusal string

func (r refusal) Error() string { return string(r) }

func malformed(err error) error { return refusal("malformed message: " + err.Error()) }

// errBye is how dispatch tells that the game has sent all that it had.
var errBye = errors.New("the game said bye")

// opening is the part of hello that no version of the protocol will change.
type opening struct {
	Type    string `json:"type"`
	Version whole  `json:"version"`
	Token   string `json:"token"`
}

// heardMessage is any message from a game.
type heardMessage struct {
	Type   string                   `json:"type"`
	Name   string                   `json:"name"`
	Can    *list[loopcore.Op]       `json:"can"`
	Frames anyList[json.RawMessage] `json:"frames"`
	Status *heardStatus             `json:"status"`
}

type heardStatus struct {
	Paused       bool             `json:"paused"`
	AtBreakpoint *bool            `json:"breakpoint"`
	Reason       string           `json:"reason"`
	Frame        whole            `json:"frame"`
	Tick         whole            `json:"tick"`
	Settings     settingsObject   `json:"settings"`
	Params       list[heardParam] `json:"params"`
}

type heardParam struct {
	Name    string       `json:"name"`
	Unit    string       `json:"unit"`
	Help    string       `json:"help"`
	Value   *anyNumber   `json:"value"`
	Min     float64      `json:"min"`
	Max     float64      `json:"max"`
	Choices list[string] `json:"choices"`
}

// decoder reads one game's messages, and remembers what they have said so far.
type decoder struct {
	name      string
	abilities Abilities
	status    loopcore.Status
	frames    frameDecoder
}

func readOpening(data []byte) (opening, error) {
	var o opening
	if err := unmarshal(data, &o); err != nil {
		return o, malformed(err)
	}
	if o.Type != typeHello {
		return o, refusal(`the first message must be of type "hello"`)
	}
	if !o.Version.given {
		return o, refusal(fmt.Sprintf("hello has no version; this inspector speaks protocol version %d", version))
	}
	if o.Version.value != version {
		return o, refusal(fmt.Sprintf("the game speaks protocol version %d, and this inspector speaks version %d", o.Version.value, version))
	}
	return o, nil
}

func (d *decoder) hello(data []byte) error {
	m := heardMessage{Status: new(heardStatus)}
	if err := unmarshal(data, &m); err != nil {
		return malformed(err)
	}
	d.name = fmt.Sprintf("%.*s", longestName, m.Name)
	// A game that does not say what it can do is offered every command.
	d.abilities.Commands = allCommands()
	return d.takeStatus(&m)
}

// dispatch hands a message after hello to the handler.
func (d *decoder) dispatch(data []byte, h Handler) error {
	var m heardMessage
	if err := unmarshal(data, &m); err != nil {
		return malformed(err)
	}
	switch m.Type {
	case "":
		return malformed(errors.New("it has no type"))
	case typeBye:
		return errBye
	case typeStatus:
		if err := d.takeStatus(&m); err != nil {
			return err
		}
		call(h.Abilities, d.abilities)
		call(h.Status, d.status)
	case typeFrames:
		for i, raw := range m.Frames {
			r, err := d.frames.decode(raw)
			if err != nil {
				return malformed(fmt.Errorf("frames[%d]: %w", i, err))
			}
			call(h.Frame, r)
		}
	default:
		if h.Other == nil {
			break // It may be of a later release.
		}
		if err := h.Other(m.Type, data); err != nil {
			return malformed(err)
		}
	}
	return nil
}

func (d *decoder) takeStatus(m *heardMessage) error {
	heard := m.Status
	if heard == nil {
		return malformed(errors.New("status is missing"))
	}
	params, err := decodeParams(heard.Params)
	if err != nil {
		return malformed(err)
	}
	settings, keys, err := decodeSettings(heard.Settings)
	if err != nil {
		return malformed(fmt.Errorf("status.settings: %w", err))
	}
	// What a status leaves out stays as it was.
	if heard.Params == nil {
		params = d.status.Params
	}
	if heard.Settings == nil && d.abilities.Keys != nil {
		settings, keys = d.status.Settings, d.abilities.Keys
	}
	if m.Can != nil {
		d.abilities.Commands = *m.Can
	}
	d.abilities.Keys = keys
	d.status = loopcore.Status{
		Settings:     settings,
		Params:       params,
		Paused:       heard.Paused,
		AtBreakpoint: heard.atBreakpoint(&d.status),
		Reason:       heard.Reason,
		OwnLoop:      !slices.Contains(keys, "loop"),
		Frame:        loopcore.Frame{Index: heard.Frame.value, Tick: heard.Tick.value},
	}
	d.frames.configure(&d.status, keys)
	return nil
}

// atBreakpoint works out what a game does not say: it stands at a breakpoint
// if it paused with a reason, and has given no other reason since.
func (s *heardStatus) atBreakpoint(before *loopcore.Status) bool {
	if s.AtBreakpoint != nil {
		return *s.AtBreakpoint
	}
	if !s.Paused || s.Reason == "" {
		return false
	}
	return !before.Paused || before.AtBreakpoint && before.Reason == s.Reason
}

func decodeParams(heard []heardParam) ([]loopcore.Param, error) {
	if len(heard) > maxParams {
		return nil, fmt.Errorf("status.params: there may be %d", maxParams)
	}
	var params []loopcore.Param
	for i, p := range heard {
		if p.Value == nil || !finite(float64(*p.Value)) {
			return nil, fmt.Errorf("status.params[%d]: each needs a value that is a finite number", i)
		}
		params = append(params, loopcore.Param{
			Name: p.Name, Unit: p.Unit, Help: p.Help, Value: (*float64)(p.Value), Min: p.Min, Max: p.Max, Choices: p.Choices,
		})
	}
	return params, nil
}

// decodeSettings also returns the keys that were given. A key or a choice from
// a later release is passed over.
func decodeSettings(heard settingsObject) (settings loopcore.Settings, keys []string, err error) {
	settings = loopcore.Defaults()
	for _, key := range loopcore.Keys() {
		text, given := heard[key.Name]
		if !given {
			continue
		}
		settings, err = settings.Apply(loopcore.Patch{key.Name: string(text)})
		if err == nil {
			keys = append(keys, key.Name)
		} else if len(key.Choices) == 0 {
			return settings, nil, err
		}
	}
	return settings, keys, nil
}
