package timestep

import (
	"slices"
	"testing"
	"time"
)

// outcome is all that an algorithm says about one frame.
type outcome struct {
	updates  int
	gameTime float64
	dropped  time.Duration
	state    State
}

// outcomes runs ordinary frames and one stall that is longer than the default MaxFrame.
func outcomes(a Algorithm) []outcome {
	var all []outcome
	var now time.Duration
	for _, ms := range []time.Duration{16, 17, 5, 40, 1500, 16, 17} {
		now += ms * time.Millisecond
		if !a.See(now) {
			continue
		}
		o := outcome{dropped: a.Add(now)}
		for dt, due := a.Next(); due; dt, due = a.Next() {
			a.Subtract()
			o.updates++
			o.gameTime += dt
			if o.updates > 1000 { // a broken algorithm may never stop
				break
			}
		}
		o.state = a.State()
		all = append(all, o)
	}
	return all
}

func TestAZeroFieldMeansItsDefault(t *testing.T) {
	spelledOut := Config{Step: Hz(60), Slow: 1, MaxFrame: time.Second}
	sparse := map[string]Config{
		"Step":     {Slow: 1, MaxFrame: time.Second},
		"Slow":     {Step: Hz(60), MaxFrame: time.Second},
		"MaxFrame": {Step: Hz(60), Slow: 1},
		"all":      {},
	}
	ways := map[string]func(Kind, Config) Algorithm{
		"New": func(kind Kind, c Config) Algorithm { return kind.New(c, 0.005) },
		"Configure": func(kind Kind, c Config) Algorithm {
			a := kind.New(Config{Step: Hz(25), Slow: 2, MaxFrame: time.Millisecond}, 0.03)
			a.Configure(c)
			return a
		},
	}
	for _, name := range Names() {
		kind, _ := Lookup(name)
		for way, build := range ways {
			for field, c := range sparse {
				t.Run(name+"/"+way+"/"+field, func(t *testing.T) {
					got := outcomes(build(kind, c))
					want := outcomes(build(kind, spelledOut))
					if !slices.Equal(got, want) {
						t.Errorf("got %+v, want %+v", got, want)
					}
				})
			}
		}
	}
}
