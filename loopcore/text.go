package loopcore

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// NormalName returns a name in lower case, with _ for -. The names of settings, parameters and presets are
// compared in this form.
func NormalName(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
}

func formatNumber(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func parseNumber(text string) (float64, error) {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	switch {
	case strings.Contains(text, ","):
		return 0, errors.New("has a comma; write decimals with a point, and no thousands separator")
	case math.IsNaN(v) || math.IsInf(v, 0):
		return 0, errors.New("is not a finite number")
	case err != nil:
		return 0, errors.New("is not a number")
	}
	return v, nil
}

func parseSeconds(text string) (float64, error) {
	if v, err := parseNumber(text); err == nil {
		if v == 0 {
			return 0, nil
		}
		return 0, fmt.Errorf(`has no unit; write "%sms" or "%[1]ss"`, formatNumber(v))
	}
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		return 0, errors.New(`is not a time; write "0.5ms", "250ms" or "2s"`)
	}
	return d.Seconds(), nil
}

// parseChoice takes any text when there are no choices.
func parseChoice(text string, choices []string) (string, error) {
	if len(choices) == 0 {
		return strings.ToLower(strings.TrimSpace(text)), nil
	}
	for _, c := range choices {
		if NormalName(c) == NormalName(text) {
			return c, nil
		}
	}
	return "", fmt.Errorf("is not one of %s; did you mean %s?", strings.Join(choices, ", "), nearest(text, choices))
}

// quote makes a user's text safe and short enough for a message.
func quote(text string) string {
	const most = 40 // This is half a line of a terminal.
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "..."
	}
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// longestTypo is how many bytes of a wrong name are compared when suggesting the right name. No real name
// is nearly that long.
const longestTypo = 64

// nearest returns the name with the smallest edit distance from text.
func nearest(text string, names []string) string {
	text = NormalName(text)
	text = text[:min(len(text), longestTypo)]
	return slices.MinFunc(names, func(a, b string) int {
		return distance(text, NormalName(a)) - distance(text, NormalName(b))
	})
}

// distance returns the Levenshtein distance between the typed text and a name.
func distance(typed, name string) int {
	// Text that contains the name, as "timestep" contains "step", counts as a small typo.
	const smallSlip = 2
	if len(name) > smallSlip && strings.Contains(typed, name) {
		return smallSlip
	}
	row := make([]int, len(name)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(typed) {
		diagonal := row[0]
		row[0]++
		for j := range len(name) {
			replacing := diagonal
			if typed[i] != name[j] {
				replacing++
			}
			diagonal = row[j+1]
			row[j+1] = min(replacing, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(name)]
}
