package loopcore

import (
	"fmt"
	"slices"
	"strings"
)

// ParamPrefix starts the Patch keys that name a game's parameters.
const ParamPrefix = "params."

// Param is a value of the game, such as a speed, that sliders and presets can change.
type Param struct {
	Name  string   `json:"name"`
	Unit  string   `json:"unit,omitempty"`
	Help  string   `json:"help,omitempty"`
	Value *float64 `json:"value"`
	// Min and Max bound the value. If both are 0, any finite value will do.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	// Choices, if any, make Value an index into them.
	Choices []string `json:"choices,omitempty"`
}

// Text returns the current value in the form used in a Patch.
func (p Param) Text() string {
	if i := int(*p.Value); i >= 0 && i < len(p.Choices) {
		return p.Choices[i]
	}
	return formatNumber(*p.Value)
}

func (p Param) parse(text string) (float64, error) {
	if len(p.Choices) > 0 {
		choice, err := parseChoice(text, p.Choices)
		return float64(slices.Index(p.Choices, choice)), err
	}
	v, err := parseNumber(text)
	bounded := p.Min != 0 || p.Max != 0
	if err == nil && bounded && (v < p.Min || v > p.Max) {
		err = fmt.Errorf("is out of range; use %s to %s", formatNumber(p.Min), formatNumber(p.Max))
	}
	return v, err
}

// paramEvents returns an event for each parameter in the patch. The error names the first invalid parameter.
func paramEvents(patch Patch, params []Param) ([]Event, error) {
	var events []Event
	for _, key := range patch.Keys() {
		name, ok := strings.CutPrefix(key, ParamPrefix)
		if !ok {
			continue
		}
		i := slices.IndexFunc(params, func(p Param) bool { return NormalName(p.Name) == NormalName(name) })
		if i < 0 {
			return nil, unknownParam(name, params)
		}
		v, err := params[i].parse(patch[key])
		if err != nil {
			return nil, fmt.Errorf("%s %s %w", quote(name), quote(patch[key]), err)
		}
		events = append(events, Event{Kind: EventParam, Name: params[i].Name, Value: v})
	}
	return events, nil
}

func unknownParam(name string, params []Param) error {
	if len(params) == 0 {
		return fmt.Errorf("unknown parameter %s; this game has none", quote(name))
	}
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = quote(p.Name)
	}
	return fmt.Errorf("unknown parameter %s; this game has %s", quote(name), strings.Join(names, ", "))
}
