package check_test

import (
	"math"
	"slices"
)

// These are the parts of the fake games.

// longestFrame is the limit that a careful game puts on its dt.
const longestFrame = 0.1

// moving draws a number on a line, and moves it by so much in each frame.
func moving(line int, move func(*frame) float64) game {
	return func() func(*frame) {
		var x float64
		return func(f *frame) {
			x += move(f)
			f.draw(line, x)
		}
	}
}

func byTime(f *frame) float64 { return 100 * min(f.dt, longestFrame) }
func byFrame(*frame) float64  { return 100.0 / 60 }

// scenery is right, and is drawn on line 1.
var scenery = moving(1, byTime)

func together(games ...game) game {
	return func() func(*frame) {
		var all []func(*frame)
		for _, g := range games {
			all = append(all, g())
		}
		return func(f *frame) {
			for _, play := range all {
				play(f)
			}
		}
	}
}

// stateless is a game that needs nothing from its last frame.
func stateless(play func(*frame)) game { return func() func(*frame) { return play } }

// crowd is so many things that are right, each with a speed of its own. They are drawn on the line that lineOf gives.
func crowd(count int, lineOf func(n int) int) game {
	return func() func(*frame) {
		var seconds float64
		return func(f *frame) {
			seconds += min(f.dt, longestFrame)
			for n := range count {
				f.draw(lineOf(n), 3*float64(n)+seconds*(20+float64(n)/7))
			}
		}
	}
}

func onLine(line int) func(int) int { return func(int) int { return line } }

// sparks come by chance, at a rate that follows the time, and live for a second.
func sparks(line int) game {
	type spark struct{ x, speed, age float64 }
	return func() func(*frame) {
		var all []spark
		return func(f *frame) {
			dt := min(f.dt, longestFrame)
			all = slices.DeleteFunc(all, func(s spark) bool { return s.age > 1 })
			if f.random.Float64() < 12*dt {
				all = append(all, spark{x: 1000, speed: 50 + 200*f.random.Float64()})
			}
			for i := range all {
				all[i].age += dt
				all[i].x += all[i].speed * dt
				f.draw(line, all[i].x)
			}
		}
	}
}

// hoppingToAndFro hops in every twentieth frame, and is turned round by the time.
func hoppingToAndFro(line int) game {
	return func() func(*frame) {
		var frames int
		var x float64
		return func(f *frame) {
			frames++
			if frames%20 == 0 {
				x += math.Copysign(20, math.Sin(2.4*f.now))
			}
			f.draw(line, x)
		}
	}
}

// hoppingThenGliding hops in every twentieth frame for a while, and then moves by the time.
func hoppingThenGliding(line int) game {
	return func() func(*frame) {
		var frames int
		var x float64
		return func(f *frame) {
			frames++
			switch {
			case frames > 130:
				x += byTime(f) * f.random.Float64()
			case frames%20 == 0:
				x += 20
			}
			f.draw(line, x)
		}
	}
}

// halting moves in each frame, but for a fifth of each second of the game's time. It wraps round.
func halting(line int) game {
	return func() func(*frame) {
		var seconds, far float64
		return func(f *frame) {
			seconds += f.dt
			if math.Mod(seconds+0.2, 1) < 0.8 {
				far += 2 * byFrame(f)
			}
			f.draw(line, math.Mod(far, 240))
		}
	}
}

// wandering hops one way or the other, each time that a count reaches one.
func wandering(line int, count func(*frame) float64) game {
	return func() func(*frame) {
		var counted, x float64
		return func(f *frame) {
			for counted += count(f); counted >= 1; counted-- {
				x += math.Copysign(20, math.Sin(1000*f.now*f.random.Float64()))
			}
			f.draw(line, x)
		}
	}
}

// rain has drops that start again at the top, each time with a random speed.
func rain(line int) game {
	const drops, height = 300, 200
	return func() func(*frame) {
		var y, speed [drops]float64
		return func(f *frame) {
			for i := range drops {
				y[i] += speed[i] * min(f.dt, longestFrame)
				if speed[i] == 0 {
					y[i] = height * f.random.Float64()
				}
				if speed[i] == 0 || y[i] > height {
					y[i] = math.Mod(y[i], height)
					speed[i] = 40 + 160*f.random.Float64()
				}
				f.draw(line, y[i])
			}
		}
	}
}

// landing falls for a second and a half, in steps of 60 Hz, and then lies still.
func landing() func(*frame) {
	var owed, steps float64
	return func(f *frame) {
		for owed += f.dt; owed >= 1.0/60; owed -= 1.0 / 60 {
			steps = min(steps+1, 90)
		}
		f.draw(1, steps*steps/20)
	}
}

// shots come at even times, and live for a second.
func shots(line int) game {
	const gap = 0.13
	return func() func(*frame) {
		var seconds float64
		return func(f *frame) {
			seconds += min(f.dt, longestFrame)
			for born := math.Ceil(max(seconds-1, 0)/gap) * gap; born <= seconds; born += gap {
				f.draw(line, 300*(seconds-born))
			}
		}
	}
}

// fixedSteps moves at 100 px a second in steps of 50 Hz.
func fixedSteps(interpolates bool) game {
	const step = 1.0 / 50
	return func() func(*frame) {
		var x, owed float64
		return func(f *frame) {
			for owed += min(f.dt, longestFrame); owed >= step; owed -= step {
				x += 100 * step
			}
			if interpolates {
				f.draw(1, x+100*(owed-step))
			} else {
				f.draw(1, x+0.25)
			}
		}
	}
}

// capped plays a game at most 60 times a second. Its cap keeps what is left of a wait, or starts afresh.
func capped(g game, keepsRemainder bool) game {
	return func() func(*frame) {
		play := g()
		var waited float64
		return func(f *frame) {
			waited += f.dt
			if waited < 1.0/60 {
				return
			}
			waited = math.Mod(waited, 1.0/60)
			if !keepsRemainder {
				waited = 0
			}
			play(f)
		}
	}
}

// smoothed gives a game a dt that is worked out from its last so many frames.
func smoothed(g game, frames int, pick func(history []float64) float64) game {
	return func() func(*frame) {
		play := g()
		var history []float64
		return func(f *frame) {
			if f.dt == 0 {
				return
			}
			history = append(history[max(len(history)+1-frames, 0):], min(f.dt, longestFrame))
			f.dt = pick(history)
			play(f)
		}
	}
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value / float64(len(values))
	}
	return sum
}

// bouncing is a ball that gains so much speed in each frame.
func bouncing(line int, gain func(*frame) float64) game {
	return func() func(*frame) {
		var y, fall float64
		return func(f *frame) {
			fall += gain(f)
			y += fall * min(f.dt, longestFrame)
			if y > 0 {
				y = 0
				fall = -700
			}
			f.draw(line, y)
		}
	}
}

// followedByCamera moves rightly, and has a camera that closes a share of the gap in each frame.
func followedByCamera(share float64, draw func(f *frame, player, camera float64)) game {
	return func() func(*frame) {
		var player, camera float64
		return func(f *frame) {
			player += byTime(f)
			camera += (player - camera) * share
			draw(f, player, camera)
		}
	}
}

// counting gives a game the number of its frame.
func counting(play func(f *frame, n int)) game {
	return func() func(*frame) {
		var n int
		return func(f *frame) {
			n++
			play(f, n)
		}
	}
}

// spawning adds a thing that is right each time that a count reaches a quarter.
func spawning(count func(*frame) float64) game {
	return func() func(*frame) {
		var counted float64
		var foes []float64
		return func(f *frame) {
			counted += count(f)
			if counted >= 0.25 {
				counted = 0
				foes = append(foes, 0)
			}
			for i := range foes {
				foes[i] += byTime(f)
			}
			f.draw(1, foes...)
		}
	}
}
