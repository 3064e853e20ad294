package presets

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/loopscope/loopscope/loopcore"
)

// Values converts a patch to the values that a preset file holds. Numbers become TOML numbers, and
// parameters go into a "params" table.
func Values(p loopcore.Patch) map[string]any {
	values := map[string]any{}
	params := map[string]any{}
	for key, text := range p {
		var value any = text
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			value = n
		} else if x, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(x) && !math.IsInf(x, 0) {
			value = x
		}
		if name, ok := strings.CutPrefix(key, loopcore.ParamPrefix); ok {
			params[name] = value
		} else {
			values[key] = value
		}
	}
	if len(params) > 0 {
		values["params"] = params
	}
	return values
}

// Encode returns the preset as TOML, without its pages.
func (p Preset) Encode() ([]byte, error) {
	titled := func(values map[string]any, title string) map[string]any {
		if title != "" {
			values["title"] = strings.ToValidUTF8(title, "?")
		}
		return values
	}
	head := titled(map[string]any{"version": version}, p.Title)
	if p.Description != "" {
		head["description"] = strings.ToValidUTF8(p.Description, "?")
	}
	var lanes []map[string]any
	for _, lane := range p.Lanes {
		lanes = append(lanes, titled(Values(lane.Settings), lane.Title))
	}
	body := Values(p.Settings)
	if lanes != nil {
		body["lane"] = lanes
	}
	first, headErr := toml.Marshal(head)
	second, bodyErr := toml.Marshal(body)
	return bytes.Join([][]byte{first, second}, []byte("\n")), errors.Join(headErr, bodyErr)
}
