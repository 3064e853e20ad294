package loopcore

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

// Key defines one setting. Its flag, preset key, control and reference page
// all come from here.
type Key struct {
	Name string
	Help string
	// Unit is "s" for a time. As text, a time carries its own unit, such as "250ms".
	Unit string
	// Min and Max limit a number. Zero describes what the value 0 means, such as "uncapped". If Zero is
	// set, 0 is allowed even when it is below Min.
	Min, Max float64
	Zero     string
	Whole    bool
	Choices  []string

	except Place // The key applies everywhere but here.
	field  func(*Settings) any
}

// Place is a context in which some settings do not apply.
type Place uint8

// The places.
const (
	// InLane is a single lane's own settings. A key that does not apply there is shared by all lanes.
	InLane Place = 1 << iota
	// InAttachedGame is a game in another process, which has its own scene and display.
	InAttachedGame
	// WithFileFrames is a run whose frame times come from a file.
	WithFileFrames
	// InTuning is the tune command. A key that does not apply there is chosen by the tuner itself.
	InTuning
)

// AppliesTo reports whether setting the key has an effect in that place.
func (k Key) AppliesTo(p Place) bool { return k.except&p == 0 }

var keys = []Key{
	{
		Name: "fps", Help: "Most frames drawn per second", Unit: "fps", Min: 1, Max: 1000, Zero: "uncapped",
		field: func(s *Settings) any { return &s.FPS },
	}, {
		Name: "step", Help: "Game time in one update: 1/60, 60hz, 16.667ms or 0.02s", Unit: "s", Min: 1e-4, Max: 1,
		except: InTuning,
		field:  func(s *Settings) any { return &s.Step },
	}, {
		Name: "slow", Help: "Real seconds per game second; updates come less often but keep their size", Unit: "x", Min: 0.1, Max: 100,
		field: func(s *Settings) any { return &s.Slow },
	}, {
		Name: "loop", Help: "The timestep algorithm", Choices: timestep.Names(),
		except: InTuning,
		field:  func(s *Settings) any { return &s.Loop },
	}, {
		Name: "blend", Help: "How to draw between updates", Choices: []string{string(BlendNone), string(Interpolate), string(Extrapolate)},
		except: InTuning,
		field:  func(s *Settings) any { return (*string)(&s.Blend) },
	}, {
		Name: "max_frame", Help: "Most real time that one frame may add; the rest is dropped and counted", Unit: "s", Min: 1e-3, Max: 60,
		field: func(s *Settings) any { return &s.MaxFrame },
	}, {
		Name: "max_updates", Help: "Most updates in one frame; whole steps beyond it are dropped and counted", Min: 1, Max: 100000, Zero: "no limit", Whole: true,
		field: func(s *Settings) any { return &s.MaxUpdates },
	}, {
		Name: "scene", Help: "The built-in game",
		except: InLane | InAttachedGame,
		field:  func(s *Settings) any { return &s.Scene },
	}, {
		Name: "update_cost", Help: "Time added to each update: really spent when live, modelled otherwise", Unit: "s", Max: 1, Zero: "none",
		field: func(s *Settings) any { return &s.UpdateCost },
	}, {
		Name: "render_cost", Help: "Time added to each draw: really spent when live, modelled otherwise", Unit: "s", Max: 1, Zero: "none",
		field: func(s *Settings) any { return &s.RenderCost },
	}, {
		Name: "hitch", Help: "The length of a stall that comes at each hitch_every", Unit: "s", Max: 3600, Zero: "none",
		field: func(s *Settings) any { return &s.Hitch },
	}, {
		Name: "hitch_every", Help: "The interval between stalls", Unit: "s", Max: 3600, Zero: "never",
		field: func(s *Settings) any { return &s.HitchEvery },
	}, {
		Name: "clock", Help: "Real time, or a modelled display that gives the same run every time", Choices: []string{string(Live), string(Modelled)},
		except: InLane | InAttachedGame | WithFileFrames | InTuning,
		field:  func(s *Settings) any { return (*string)(&s.Clock) },
	}, {
		Name: "refresh", Help: "The modelled display's rate", Unit: "Hz", Min: 1, Max: 1000, Zero: "no vsync",
		except: InAttachedGame | WithFileFrames | InTuning,
		field:  func(s *Settings) any { return &s.Refresh },
	}, {
		Name: "sync", Help: "When that display takes a frame: at a refresh, at once with a tear, or at a variable rate", Choices: []string{string(VSync), string(SyncOff), string(VRR)},
		except: InAttachedGame | WithFileFrames,
		field:  func(s *Settings) any { return (*string)(&s.Sync) },
	}, {
		Name: "queue", Help: "Frames that may wait for that display; latency then counts their wait", Min: 1, Max: longestQueue, Zero: "not modelled", Whole: true,
		except: InAttachedGame | WithFileFrames,
		field:  func(s *Settings) any { return &s.Queue },
	}, {
		Name: "jitter", Help: "Modelled noise in the time that the loop reads, within plus or minus this", Unit: "s", Max: 0.1, Zero: "none",
		except: InAttachedGame | WithFileFrames,
		field:  func(s *Settings) any { return &s.Jitter },
	}, {
		Name: "seed", Help: "Decides every random choice", Whole: true,
		except: InAttachedGame,
		field:  func(s *Settings) any { return &s.Seed },
	},
}

// Keys lists the settings.
func Keys() []Key { return slices.Clone(keys) }

// LookupKey finds a setting by name. It ignores letter case, and accepts - for _. If there is no such
// setting, the error suggests the closest name among the settings and others.
func LookupKey(name string, others ...string) (Key, error) {
	names := make([]string, 0, len(keys)+len(others))
	for _, k := range keys {
		if k.Name == NormalName(name) {
			return k, nil
		}
		names = append(names, k.Name)
	}
	return Key{}, fmt.Errorf("unknown key %s; did you mean %s?", quote(name), nearest(name, append(names, others...)))
}

// Text returns the key's value as it is written in a preset.
func (k Key) Text(s Settings) string {
	switch p := k.field(&s).(type) {
	case *string:
		return *p
	case *timestep.Step:
		return p.String()
	case *int64:
		return strconv.FormatInt(*p, 10)
	}
	return k.Format(k.Value(s))
}

// Value returns a numeric key's value, in seconds for a time.
func (k Key) Value(s Settings) float64 {
	switch p := k.field(&s).(type) {
	case *float64:
		return *p
	case *int:
		return float64(*p)
	case *int64:
		return float64(*p)
	case *time.Duration:
		return p.Seconds()
	case *timestep.Step:
		return p.Seconds()
	}
	return 0
}

// Format returns a number as it is written in a preset.
func (k Key) Format(v float64) string {
	if k.Unit != "s" || v == 0 {
		return formatNumber(v)
	}
	ns := math.Round(v * 1e9)
	if v < 1 {
		return formatNumber(ns/1e6) + "ms"
	}
	return formatNumber(ns/1e9) + "s"
}

// Range describes the values that the key takes.
func (k Key) Range() string {
	switch {
	case len(k.Choices) > 0:
		return strings.Join(k.Choices, ", ")
	case k.Max == 0:
		return ""
	case k.Zero != "" && k.Min > 0:
		return fmt.Sprintf("%s to %s, or 0 for %s", k.Format(k.Min), k.Format(k.Max), k.Zero)
	}
	return k.Format(k.Min) + " to " + k.Format(k.Max)
}

func (k Key) set(s *Settings, text string) (err error) {
	var v float64
	switch p := k.field(s).(type) {
	case *string:
		*p, err = parseChoice(text, k.Choices)
	case *timestep.Step:
		*p, err = timestep.ParseStep(text)
	case *int64:
		if *p, err = strconv.ParseInt(strings.TrimSpace(text), 10, 64); err != nil {
			err = errors.New("is not a whole number that fits 64 bits")
		}
	case *float64:
		*p, err = k.parse(text)
	case *int:
		v, err = k.parse(text)
		*p = int(v)
	case *time.Duration:
		v, err = k.parse(text)
		*p = time.Duration(math.Round(v * 1e9))
	}
	return err
}

func (k Key) parse(text string) (v float64, err error) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch {
	case k.Zero != "" && text == k.Zero:
		return 0, nil
	case k.Unit == "s":
		v, err = parseSeconds(text)
	case k.Unit == "fps":
		v, err = parseNumber(strings.TrimSuffix(strings.TrimSuffix(text, "fps"), "hz"))
	default:
		v, err = parseNumber(strings.TrimSuffix(text, strings.ToLower(k.Unit)))
	}
	switch {
	case err != nil:
		return 0, err
	case v == 0 && k.Zero != "":
		return 0, nil
	case v < k.Min || v > k.Max:
		return 0, errors.New("is out of range; use " + k.Range())
	case k.Whole && v != math.Trunc(v):
		return 0, errors.New("is not a whole number")
	}
	return v, nil
}
