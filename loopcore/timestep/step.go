package timestep

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxDen limits a step's denominator, so that a 60 s frame at the smallest slow factor still fits in the
// int64 accumulator.
const maxDen = 1_000_000

// The range of a step, in nanoseconds: 10,000 updates a second to one.
const (
	shortestStep = 1e5
	longestStep  = 1e9
)

// These are the most decimals that String writes. ParseStep can read that many back.
const (
	mostHzDigits = 12
	mostMSDigits = 20
)

// Step is the game time in one update, held as an exact fraction so that
// 1/60 s adds up to whole seconds. The zero Step is not valid, except in a
// Config, where it stands for the default.
type Step struct {
	num, den int64 // nanoseconds, in lowest terms
}

// Hz returns the step of rate updates a second, for a rate of 1 to 10,000.
// Any other rate gives the zero Step.
func Hz(rate float64) Step {
	s, _ := ParseStep(strconv.FormatFloat(rate, 'f', -1, 64) + "hz")
	return s
}

const decimal = `(\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})`

var stepSyntax = regexp.MustCompile(`^` + decimal + `\s*(?:/\s*` + decimal + `)?\s*(hz|s|ms|us|µs|μs|ns|)$`)

// ParseStep reads "1/60", "60hz", "16.667ms" or "0.02s". A step must be from
// 0.1 ms to 1 s. One written finer than a femtosecond is rounded to that.
func ParseStep(text string) (Step, error) {
	m := stepSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return Step{}, errors.New(`is not a step; write "16ms", "1/60" or "60hz"`)
	}
	valueText := m[1]
	divisorText := m[2]
	unitText := m[3]
	if divisorText == "" && unitText == "" {
		return Step{}, errors.New(`has no unit; write "16ms", "1/60" or "60hz"`)
	}
	outOfRange := errors.New("is out of range; use 0.1ms to 1s")
	value, _ := new(big.Rat).SetString(valueText)
	divisor := big.NewRat(1, 1)
	if divisorText != "" {
		divisor.SetString(divisorText)
	}
	if value.Sign() == 0 || divisor.Sign() == 0 {
		return Step{}, outOfRange
	}
	value.Quo(value, divisor)
	unit := time.Second
	switch unitText {
	case "hz":
		value.Inv(value)
	case "ms":
		unit = time.Millisecond
	case "us", "µs", "μs":
		unit = time.Microsecond
	case "ns":
		unit = time.Nanosecond
	}
	value.Mul(value, big.NewRat(int64(unit), 1))
	if value.Cmp(big.NewRat(shortestStep, 1)) < 0 || value.Cmp(big.NewRat(longestStep, 1)) > 0 {
		return Step{}, outOfRange
	}
	if value.Denom().Cmp(big.NewInt(maxDen)) > 0 {
		value.SetString(value.FloatString(6))
	}
	return Step{value.Num().Int64(), value.Denom().Int64()}, nil
}

// Seconds returns the float64 nearest to the step.
func (s Step) Seconds() float64 { return float64(s.num) / float64(s.den*1e9) }

// Rate returns the updates in one second of game time.
func (s Step) Rate() float64 { return float64(s.den*1e9) / float64(s.num) }

func (s Step) millis() float64 { return float64(s.num) / float64(s.den*1e6) }

// wholeRate returns the rate rounded to a whole number, for engines that have no fractional rates.
func (s Step) wholeRate() int64 { return int64(math.Round(s.Rate())) }

// String returns a short spelling that ParseStep reads back exactly.
func (s Step) String() string {
	if s.den == 0 {
		return "0s"
	}
	rate := big.NewRat(s.den*1e9, s.num)
	if rate.IsInt() {
		return "1/" + rate.RatString()
	}
	ms := big.NewRat(s.num, s.den*1e6)
	msDigits, msExact := ms.FloatPrec()
	hzDigits, hzExact := rate.FloatPrec()
	switch {
	case hzExact && hzDigits <= mostHzDigits && (!msExact || hzDigits < msDigits):
		return rate.FloatString(hzDigits) + "hz"
	case msExact && msDigits <= mostMSDigits:
		return ms.FloatString(msDigits) + "ms"
	}
	return fmt.Sprintf("%d/%d", rate.Denom(), rate.Num())
}
