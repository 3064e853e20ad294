package findings

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/judge/pacing"
	"github.com/loopscope/loopscope/loopcore"
)

// dice makes runs with known faults. Times are in ms.
type dice struct{ *rand.Rand }

func (d dice) between(low, high float64) float64 { return low + d.Float64()*(high-low) }
func (d dice) oneOf(values ...float64) float64   { return values[d.IntN(len(values))] }
func (d dice) period() float64 {
	return 1000 / d.oneOf(30, 50, 60, 60, 72, 75, 90, 100, 120, 144, 165, 240)
}
func (d dice) refresh() float64 {
	return 1000 / d.oneOf(50, 59.94, 60, 75, 90, 100, 120, 144, 165, 240)
}
func (d dice) length() int { return int(math.Exp(d.between(math.Log(300), math.Log(3000)))) }

// frames adds noise of a standard deviation.
func (d dice) frames(count int, noise float64, at func(i int) float64) []float64 {
	times := make([]float64, count)
	for i := range times {
		times[i] = max(at(i)+noise*d.NormFloat64(), 0)
	}
	return times
}

func (d dice) steady(count int, period float64) []float64 {
	return d.frames(count, d.between(0, 0.04)*period, func(int) float64 { return period })
}

// onTimer reads even frames from a timer that moves in ticks.
func (d dice) onTimer(period, tick, noise float64) []float64 {
	start := d.between(0, tick)
	return d.frames(d.length(), noise, func(i int) float64 {
		return tick * (math.Floor((start+float64(i+1)*period)/tick) - math.Floor((start+float64(i)*period)/tick))
	})
}

func duration(ms float64) time.Duration { return time.Duration(ms * 1e6) }

// madeRun is frames, and what must be found in them.
type madeRun struct {
	times []float64
	// edit may add to a frame. Only one kind of source may then be able to tell that.
	edit   func(i int, r *loopcore.Report)
	flags  loopcore.Flags
	isTrue func(Finding) bool
}

func (m madeRun) each(flags loopcore.Flags, each func(*loopcore.Report)) {
	var now time.Duration
	for i, ms := range m.times {
		now += duration(ms)
		r := loopcore.Report{Frame: loopcore.Frame{Index: int64(i + 1), Time: now, Display: now, Interval: duration(ms), Slow: 1, Flags: flags}}
		if flags == loopcore.Captured {
			r.Idle = r.Interval
		}
		if i == 0 && flags == loopcore.OwnLoop {
			r.Flags |= loopcore.Restarted
		}
		if m.edit != nil {
			m.edit(i, &r)
		}
		each(&r)
	}
}

func (m madeRun) analyzer(flags loopcore.Flags) *Analyzer {
	var a Analyzer
	m.each(flags, a.Add)
	return &a
}

func addWatch(r *loopcore.Report, name string, value float64) {
	r.Watches = append(r.Watches, loopcore.Watch{Name: name, Value: value})
}

// stalled puts stalls at so many even gaps, in seconds, and returns their places.
func (d dice) stalled(period, gap float64, count int) (times []float64, places []int) {
	times = d.steady(int(1000*(gap*float64(count)+1)/period), period)
	var now float64
	due := 1000 * d.between(0.7, 0.9)
	for i := range times {
		if now >= due && len(places) < count {
			times[i] = period + d.between(1.2, 1.4)*max(period, 25)
			places = append(places, i)
			due += 1000 * gap
		}
		now += times[i]
	}
	return times, places
}

var faults = map[string]func(dice) madeRun{
	"hitch, on a timer": func(d dice) madeRun {
		gap, count := d.between(0.6, 8), 3+d.IntN(6)
		times, _ := d.stalled(d.period(), gap, count)
		return madeRun{times: times, isTrue: func(f Finding) bool { return len(f.Stalls) == count && math.Abs(f.PeriodS-gap) < 0.03 }}
	},
	"hitch, at random": func(d dice) madeRun {
		times := d.steady(1000+d.length(), d.period())
		count := 1 + d.IntN(8)
		for _, place := range d.Perm(len(times) - 150)[:count] {
			times[150+place] = d.between(70, 200)
		}
		return madeRun{times: times, isTrue: func(f Finding) bool { return len(f.Stalls) == count && f.PeriodS == 0 }}
	},
	"hitch, in a zone": func(d dice) madeRun {
		period := d.period()
		times, places := d.stalled(period, d.between(1, 3), 7)
		edit := func(i int, r *loopcore.Report) {
			r.Zones = []loopcore.Zone{{Name: "physics", Length: duration(period * d.between(0.4, 0.6))}}
			if slices.Contains(places, i+1) {
				late := duration(times[i+1] - period)
				r.Zones = append(r.Zones, loopcore.Zone{Name: "autosave", Start: 1, Length: late},
					loopcore.Zone{Name: "encode", Start: 1, Length: late / 10, Depth: 1}, loopcore.Zone{Name: "fsync", Start: 2, Length: late * 8 / 10, Depth: 1})
			}
		}
		return madeRun{times: times, edit: edit, flags: loopcore.OwnLoop, isTrue: func(f Finding) bool {
			return f.Zone == "autosave > fsync" && len(f.Stalls) == 7 && f.PeriodS > 0 && f.Stalls[0].Frame == int64(places[0])
		}}
	},
	"hitch, of the CPU or the GPU": func(d dice) madeRun {
		period := d.period()
		times, places := d.stalled(period, 2, 4)
		busy := []string{captures.CPUWatch, captures.GPUWatch}
		d.Shuffle(2, func(i, j int) { busy[i], busy[j] = busy[j], busy[i] })
		edit := func(i int, r *loopcore.Report) {
			addWatch(r, busy[0], 0.9*times[i])
			addWatch(r, busy[1], period*d.between(0.3, 0.9))
		}
		return madeRun{times: times, edit: edit, flags: loopcore.Captured, isTrue: func(f Finding) bool {
			return f.Bound+"_ms" == busy[0] && f.Stalls[0].Frame == int64(places[0]+1)
		}}
	},
	"hitch, on the display alone": func(d dice) madeRun {
		period := d.refresh()
		shown, _ := d.stalled(period, 2, 2)
		edit := func(i int, r *loopcore.Report) { addWatch(r, captures.ShownWatch, shown[i]) }
		return madeRun{times: d.steady(len(shown), period), edit: edit, flags: loopcore.Captured, isTrue: func(f Finding) bool {
			return len(f.Stalls) == 2 && f.Bound == "" && strings.Contains(f.Cause, "reached the display late")
		}}
	},
	"garbage": func(d dice) madeRun {
		period := d.period()
		times, places := d.stalled(period, d.between(1, 4), 5+d.IntN(5))
		marking := 1 + int(d.between(0, 150)/period)
		edit := func(i int, r *loopcore.Report) {
			r.Memory = loopcore.Memory{Allocated: 1 << 20, Heap: 1 << 26}
			if slices.Contains(places, i-marking+1) {
				r.Flags |= loopcore.Collected
			}
		}
		return madeRun{times: times, edit: edit, flags: loopcore.OwnLoop, isTrue: func(f Finding) bool { return len(f.Stalls) >= len(places)-1 }}
	},
	"uneven": func(d dice) madeRun {
		period, cycle := d.period(), 2+d.IntN(3)
		swing := max(d.between(0.3, 0.7)*period, 1.6)
		return madeRun{times: d.frames(d.length(), d.between(0.005, 0.025)*period, func(i int) float64 {
			if i%cycle == 0 {
				return period + swing
			}
			return period - swing/float64(cycle-1)
		})}
	},
	"missed-refresh": func(d dice) madeRun {
		refresh, share := d.refresh(), d.between(0.07, 0.8)
		least := d.oneOf(1, 1, 1, 2)
		return madeRun{times: d.frames(d.length(), d.between(0, 0.04)*refresh, func(int) float64 {
			if d.Float64() < share {
				return (least + 1) * refresh
			}
			return least * refresh
		})}
	},
	"coarse-timer": func(d dice) madeRun {
		for {
			period, tick := d.period(), d.oneOf(15.625, 15.625, 7.8125, 2, 3, 4, 6.5, 8, 12, 15)
			// A period that is a whole number of ticks shows nothing.
			if _, part := math.Modf(period / tick); part > 0.06 && part < 0.94 {
				return madeRun{times: d.onTimer(period, tick, d.oneOf(0, 0.02, 0.1)), isTrue: func(f Finding) bool { return pacing.IsNear(f.TickMS, tick, 0.005) }}
			}
		}
	},
	"cap-rounding": func(d dice) madeRun {
		wholeMS := math.Floor(1000 / d.oneOf(30, 60, 75, 90, 120, 144, 240))
		return madeRun{times: d.frames(d.length(), d.between(0, 0.015)*wholeMS, func(int) float64 { return wholeMS })}
	},
	"slowdown": func(d dice) madeRun {
		period, ratio := d.period(), d.between(1.2, 2)
		count := int(1000 * d.between(25, 90) / period)
		return madeRun{times: d.frames(count, d.between(0, 0.06)*period, func(i int) float64 { return period * (1 + (ratio-1)*float64(i)/float64(count)) })}
	},
	"judder": func(d dice) madeRun {
		period, every := d.refresh(), 2+d.IntN(4)
		edit := func(i int, r *loopcore.Report) {
			r.Shown = duration(period * float64(i/every*every+1))
			r.Judder = duration(-period)
			if i%every == 0 {
				r.Judder = duration(period * float64(every-1))
			}
			if r.Flags&loopcore.Captured != 0 {
				addWatch(r, captures.ErrorWatch, float64(r.Judder)/1e6)
			}
		}
		return madeRun{times: d.steady(d.length(), period), edit: edit}
	},
	"lost-time": func(d dice) madeRun {
		period := d.period()
		step := period * (d.oneOf(1, 1, 2) + d.between(0.1, 0.7))
		times := d.steady(600+d.length(), period)
		var accumulator, game float64
		edit := func(i int, r *loopcore.Report) {
			accumulator += times[i]
			if accumulator >= step {
				accumulator = 0
				game += step
				r.Updates = 1
			}
			r.Step = step / 1000
			r.Game = duration(game)
		}
		return madeRun{times: times, edit: edit, flags: loopcore.OwnLoop}
	},
}

var healthy = map[string]func(dice) madeRun{
	"steady":   func(d dice) madeRun { return madeRun{times: d.steady(d.length(), d.period())} },
	"any rate": func(d dice) madeRun { return madeRun{times: d.steady(d.length(), 1000/d.between(25, 300))} },
	"whole ms": func(d dice) madeRun { return madeRun{times: d.onTimer(d.period(), 1, 0)} },
	"very noisy": func(d dice) madeRun {
		period, noise := d.period(), d.between(0.05, 0.2)
		return madeRun{times: d.frames(d.length(), 0, func(int) float64 { return period * math.Exp(noise*d.NormFloat64()) })}
	},
	"a noisy timer": func(d dice) madeRun {
		period := d.period()
		errors := d.frames(d.length()+1, d.between(0.01, 0.07)*period, func(int) float64 { return period })
		return madeRun{times: d.frames(len(errors)-1, 0, func(i int) float64 { return period + errors[i+1] - errors[i] })}
	},
	"wandering": func(d dice) madeRun {
		period, memory := d.period(), d.oneOf(0.9, 0.99, 0.998)
		var drift float64
		return madeRun{times: d.frames(3*d.length(), 0.03*period, func(int) float64 {
			drift = memory*drift + 0.1*math.Sqrt(1-memory*memory)*d.NormFloat64()
			return period * math.Exp(drift)
		})}
	},
	"changing level": func(d dice) madeRun {
		var times []float64
		for range 2 + d.IntN(3) {
			times = append(times, d.steady(d.length(), d.period())...)
		}
		return madeRun{times: times}
	},
	"presents in bursts": func(d dice) madeRun {
		period, burst := d.refresh(), 2+d.IntN(5)
		edit := func(i int, r *loopcore.Report) {
			r.Display = duration(period * float64(i+burst+1))
			if r.Flags&loopcore.Captured != 0 {
				addWatch(r, captures.ShownWatch, period+0.05*d.NormFloat64())
			}
		}
		return madeRun{times: d.frames(d.length(), 0.05, func(i int) float64 { return 0.5 + float64(burst)*(period-0.5)*float64((i%burst+1)/burst) }), edit: edit}
	},
	"collections that do no harm": func(d dice) madeRun {
		edit := func(i int, r *loopcore.Report) {
			r.Memory = loopcore.Memory{Allocated: 1 << 20, Heap: 1 << 22}
			if i%20 == 0 {
				r.Flags |= loopcore.Collected
			}
		}
		return madeRun{times: d.steady(d.length(), d.period()), edit: edit, flags: loopcore.OwnLoop}
	},
}

// trials plays so many runs, as a capture and as an attached game in turn, and returns those that went wrong.
func trials(name string, count int, create func(dice) madeRun, isRight func(madeRun, []Finding) bool) (wrong []string) {
	d := dice{rand.New(rand.NewPCG(2, uint64(len(name))))}
	for n := range count {
		m := create(d)
		if m.flags == 0 {
			m.flags = []loopcore.Flags{loopcore.Captured, loopcore.OwnLoop}[n%2]
		}
		if found := m.analyzer(m.flags).Findings(); !isRight(m, found) {
			wrong = append(wrong, fmt.Sprintf("%d frames from %.2f: %v", len(m.times), m.times[:6], summaries(found)))
		}
	}
	return wrong
}

func TestEachKindOfStutterIsNamedAlone(t *testing.T) {
	const count = 200
	for name, create := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			id, _, _ := strings.Cut(name, ",")
			wrong := trials(name, count, create, func(m madeRun, found []Finding) bool {
				return len(found) == 1 && found[0].ID == id && (m.isTrue == nil || m.isTrue(found[0]))
			})
			t.Logf("found in %d of %d", count-len(wrong), count)
			if len(wrong) > count/20 {
				t.Error(strings.Join(wrong, "\n"))
			}
		})
	}
}

func TestHealthyFramesRaiseNoFinding(t *testing.T) {
	const count = 300
	for name, create := range healthy {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wrong := trials(name, count, create, func(_ madeRun, found []Finding) bool { return len(found) == 0 })
			t.Logf("a finding in %d of %d", len(wrong), count)
			if len(wrong) > count/100 {
				t.Error(strings.Join(wrong, "\n"))
			}
		})
	}
}

func TestStallsAreGroupedAndStartUpIsApart(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(3, 3))}
	times, _ := d.stalled(10, 2.5, 7)
	times[1] = 900
	last := len(times) - 1
	times[last] = 200
	a := madeRun{times: times}.analyzer(loopcore.OwnLoop)
	found, notes := a.Findings(), a.Notes()
	if len(found) != 2 || len(found[0].Stalls) != 7 || found[0].PeriodS == 0 || len(found[1].Stalls) != 1 || found[1].Stalls[0].Frame != int64(last) {
		t.Errorf("%+v", summaries(found))
	}
	if len(notes.StartUp) != 1 || notes.StartUp[0].MS != 900 {
		t.Errorf("%+v", notes)
	}
}

func TestLevelsAndASlowRunAreNoted(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(4, 4))}
	levels := madeRun{times: slices.Concat(d.steady(400, 1000.0/60), d.steady(900, 12.5))}.analyzer(loopcore.Captured).Notes().Levels
	if len(levels) != 2 || math.Abs(levels[0].FPS-60) > 1 || math.Abs(levels[1].FPS-80) > 1 || math.Abs(float64(levels[1].Frame-401)) > 20 {
		t.Errorf("%+v", levels)
	}
	for n := range 40 {
		if notes := faults["missed-refresh"](d).analyzer(loopcore.Captured).Notes(); len(notes.Levels) > 0 {
			t.Errorf("run %d, which has one level: %v", n, notes.Texts)
		}
	}
	slow := madeRun{times: d.steady(300, 25), edit: func(_ int, r *loopcore.Report) { r.Update = 22 * time.Millisecond }}
	if notes := slow.analyzer(loopcore.OwnLoop).Notes(); !notes.IsSlow || !strings.Contains(notes.Texts[0], "88% of its time, and most of that is in updates") {
		t.Errorf("%+v", notes)
	}
	if notes := (madeRun{times: d.steady(300, 25)}).analyzer(loopcore.OwnLoop).Notes(); len(notes.Texts) > 0 {
		t.Errorf("a game that idles at 40 fps: %v", notes.Texts)
	}
}
