package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

// longestName limits a game's name, in characters, so that it fits on one line of a terminal.
const longestName = 80

// refusal is an error in a message from the game. Its text is sent to the game as the reason for disconnecting.
type refusal string

func (r refusal) Error() string { return string(r) }

func malformed(err error) error { return refusal("malformed message: " + err.Error()) }

// errBye means that the game ended properly, and has sent all of its frames.
var errBye = errors.New("the game said bye")

// opening holds the fields of hello that stay the same in every version of the protocol.
type opening struct {
	Type    string      `json:"type"`
	Version optionalInt `json:"version"`
	Token   string      `json:"token"`
}

// receivedMessage is any message from a game.
type receivedMessage struct {
	Type   string                   `json:"type"`
	Name   string                   `json:"name"`
	Can    *list[loopcore.Op]       `json:"can"`
	Frames anyList[json.RawMessage] `json:"frames"`
	Status *receivedStatus          `json:"status"`
}

type receivedStatus struct {
	Paused       bool                `json:"paused"`
	AtBreakpoint *bool               `json:"breakpoint"`
	Reason       string              `json:"reason"`
	Frame        optionalInt         `json:"frame"`
	Tick         optionalInt         `json:"tick"`
	Settings     settingsObject      `json:"settings"`
	Params       list[receivedParam] `json:"params"`
}

type receivedParam struct {
	Name    string       `json:"name"`
	Unit    string       `json:"unit"`
	Help    string       `json:"help"`
	Value   *anyNumber   `json:"value"`
	Min     float64      `json:"min"`
	Max     float64      `json:"max"`
	Choices list[string] `json:"choices"`
}

// decoder decodes one game's messages. It keeps the state from earlier messages, because later messages may omit fields.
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
	m := receivedMessage{Status: new(receivedStatus)}
	if err := unmarshal(data, &m); err != nil {
		return malformed(err)
	}
	d.name = fmt.Sprintf("%.*s", longestName, m.Name)
	// A game that does not say what it can do is offered every command.
	d.abilities.Commands = allCommands()
	return d.takeStatus(&m)
}

// dispatch decodes any message after hello, and calls the handler.
func (d *decoder) dispatch(data []byte, h Handler) error {
	var m receivedMessage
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
			break // Ignore the unknown type, which may come from a later release.
		}
		if err := h.Other(m.Type, data); err != nil {
			return malformed(err)
		}
	}
	return nil
}

func (d *decoder) takeStatus(m *receivedMessage) error {
	received := m.Status
	if received == nil {
		return malformed(errors.New("status is missing"))
	}
	params, err := decodeParams(received.Params)
	if err != nil {
		return malformed(err)
	}
	settings, keys, err := decodeSettings(received.Settings)
	if err != nil {
		return malformed(fmt.Errorf("status.settings: %w", err))
	}
	// If the status omits params or settings, keep the previous values.
	if received.Params == nil {
		params = d.status.Params
	}
	if received.Settings == nil && d.abilities.Keys != nil {
		settings, keys = d.status.Settings, d.abilities.Keys
	}
	if m.Can != nil {
		d.abilities.Commands = *m.Can
	}
	d.abilities.Keys = keys
	d.status = loopcore.Status{
		Settings:     settings,
		Params:       params,
		Paused:       received.Paused,
		AtBreakpoint: received.atBreakpoint(&d.status),
		Reason:       received.Reason,
		OwnLoop:      !slices.Contains(keys, "loop"),
		Frame:        loopcore.Frame{Index: received.Frame.value, Tick: received.Tick.value},
	}
	d.frames.configure(&d.status, keys)
	return nil
}

// atBreakpoint reports whether the game is at a breakpoint. If the status does not say, we assume so when
// the game paused with a reason, and the reason has not changed since.
func (s *receivedStatus) atBreakpoint(before *loopcore.Status) bool {
	if s.AtBreakpoint != nil {
		return *s.AtBreakpoint
	}
	if !s.Paused || s.Reason == "" {
		return false
	}
	return !before.Paused || before.AtBreakpoint && before.Reason == s.Reason
}

func decodeParams(received []receivedParam) ([]loopcore.Param, error) {
	if len(received) > maxParams {
		return nil, fmt.Errorf("status.params: there may be at most %d", maxParams)
	}
	var params []loopcore.Param
	for i, p := range received {
		if p.Value == nil || !finite(float64(*p.Value)) {
			return nil, fmt.Errorf("status.params[%d]: each needs a value that is a finite number", i)
		}
		params = append(params, loopcore.Param{
			Name: p.Name, Unit: p.Unit, Help: p.Help, Value: (*float64)(p.Value), Min: p.Min, Max: p.Max, Choices: p.Choices,
		})
	}
	return params, nil
}

// decodeSettings returns the settings, and the keys that the game sent. It ignores unknown keys and
// unknown choices, which may come from a later release.
func decodeSettings(received settingsObject) (settings loopcore.Settings, keys []string, err error) {
	settings = loopcore.Defaults()
	for _, key := range loopcore.Keys() {
		text, given := received[key.Name]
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
