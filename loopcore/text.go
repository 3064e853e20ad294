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

// fold makes the spellings of one name equal.
func fold(name string) string {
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
		if fold(c) == fold(text) {
			return c, nil
		}
	}
	return "", fmt.Errorf("is not one of %s; did you mean %s?", strings.Join(choices, ", "), nearest(text, choices))
}

// quote makes a user's text safe and short enough for a message.
func quote(text string) string {
	const most = 40
	if runes := []rune(text); len(runes) > most {
		text = string(runes[:most]) + "..."
	}
	if text == "" || strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// nearest returns the name that the fewest edits turn text into.
func nearest(text string, names []string) string {
	text = fold(text)
	text = text[:min(len(text), 64)]
	return slices.MinFunc(names, func(a, b string) int { return distance(text, fold(a)) - distance(text, fold(b)) })
}

func distance(a, b string) int {
	if len(b) > 2 && strings.Contains(a, b) { // "timestep" means step
		return 2
	}
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			swap := diagonal
			if a[i] != b[j] {
				swap++
			}
			diagonal = row[j+1]
			row[j+1] = min(swap, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
