package loopcode

import (
	"slices"

	"github.com/loopscope/loopscope/loopcore"
)

// The real loop counts time in integers, but the generated code uses floats. A rounding error could leave the
// accumulator just short of a step, and delay an update. So the accumulator starts at headStart seconds, which
// is larger than any rounding error and smaller than a nanosecond.
const (
	headStart    = "1e-10"
	whyHeadStart = "It starts just above 0, so that rounding cannot lose an update."
)

func (l Line) in(phase loopcore.Phase, value func(*loopcore.Status) string) Line {
	l.phase = phase
	l.hasPhase = true
	l.value = value
	return l
}

func isCapped(s loopcore.Settings) bool { return s.FPS > 0 }

// These lines come before the first frame.
var (
	keepLast = Line{code: spellings{
		JS: "let last = performance.now() / 1000;", Lua: "local last = love.timer.getTime()", C: "static double last;", Python: "last = time.perf_counter()",
	}}
	keepAcc = Line{why: whyHeadStart, code: spellings{
		JS: "let acc = " + headStart + ";", Lua: "local acc = " + headStart, C: "static double acc = " + headStart + ";", Python: "acc = " + headStart,
	}}
	keepCap = Line{isPlumbing: true, needs: isCapped, code: spellings{
		JS: "const cap = createCap(fps, last);", Lua: "local deadline = last", C: "static double deadline;", Python: "deadline = last",
	}}
	openStart   = Line{isPlumbing: true, code: spellings{C: "\nvoid loop_start(double now) {\n\tlast = now;"}}
	startCap    = Line{isPlumbing: true, needs: isCapped, code: spellings{C: "\tdeadline = now;"}}
	endStart    = Line{isPlumbing: true, code: spellings{C: "}\n"}}
	newSmoother = Line{isPlumbing: true, code: spellings{
		JS:     "const smoother = createSmoother(maxFrame, slow, last);",
		Lua:    "local smoother = createSmoother(step, maxFrame, slow, last)",
		C:      "\tsmoother_start(step, max_frame, slow, now);",
		Python: "smoother = Smoother(step, max_frame, slow, last)",
	}}
)

// These lines start a frame.
var (
	openLoop = Line{code: spellings{
		JS: "function frame(ms) {", Lua: "function love.update()", C: "void loop_frame(double now) {", Python: "while poll():", Go: "for waitForFrame() {",
	}}
	typeFrame = Line{isPlumbing: true, isForShipping: true, code: spellings{JS: "/** @param {number} ms */"}}
	askAgain  = Line{code: spellings{JS: "\trequestAnimationFrame(frame);"}}
	readClock = Line{code: spellings{
		JS: "\tconst now = ms / 1000;", Lua: "\tlocal now = love.timer.getTime()", Python: "\tnow = time.perf_counter()", Go: "\tnow := clock()",
	}}.in(loopcore.PhaseMeasure, now)
	takeStep = Line{isPlumbing: true, isForShipping: true, why: "This lets loopscope try other steps. Without loopscope, it changes nothing.", code: spellings{
		JS: "\tconst step = /** @type {any} */ (globalThis).loopscope?.step(ownStep) ?? ownStep;",
	}}
	skipEarlier = Line{isPlumbing: true, isForShipping: true, why: "The first frame's time can be from before run was called.", code: spellings{
		JS: "\tif (now <= last) {\n\t\treturn;\n\t}",
	}}
	showSmoother = Line{code: spellings{
		JS: "\tsmoother.see(now);", Lua: "\tsmoother.see(now)", C: "\tsmoother_see(now);", Python: "\tsmoother.see(now)", Go: "\tsmoother.See(now)",
	}}.in(loopcore.PhaseMeasure, nil)
	skipForCap  = Line{isPlumbing: true, needs: isCapped, code: spellings{JS: "\tif (cap.skips(now)) {\n\t\treturn;\n\t}"}}
	measureTime = Line{code: spellings{
		JS:     "\tconst dt = Math.min(now - last, maxFrame);",
		Lua:    "\tlocal dt = math.min(now - last, maxFrame)",
		C:      "\tdouble dt = fmin(now - last, max_frame);",
		Python: "\tdt = min(now - last, max_frame)",
		Go:     "\tdt := min(now-last, maxFrame)",
	}}.in(loopcore.PhaseMeasure, elapsed)
	keepTime = Line{code: spellings{
		JS: "\tlast = now;", Lua: "\tlast = now", C: "\tlast = now;", Python: "\tlast = now", Go: "\tlast = now",
	}}.in(loopcore.PhaseMeasure, nil)
)

// These lines are the accumulator.
var (
	addTime = Line{accumulates: true, code: spellings{
		JS: "\tacc += dt / slow;", Lua: "\tacc = acc + dt / slow", C: "\tacc += dt / slow;", Python: "\tacc += dt / slow", Go: "\tacc += dt / slow",
	}}.in(loopcore.PhaseAdd, held)
	addSmoothTime = Line{accumulates: true, code: spellings{
		JS:     "\tacc = smoother.add(acc, dt, step);",
		Lua:    "\tacc = smoother.add(acc, dt)",
		C:      "\tacc = smoother_add(acc, dt);",
		Python: "\tacc = smoother.add(acc, dt)",
		Go:     "\tacc = smoother.Add(acc, dt)",
	}}.in(loopcore.PhaseAdd, held)
	dropSteps = Line{
		needs: func(s loopcore.Settings) bool { return s.MaxUpdates > 0 },
		why:   "Whole steps past the limit are dropped.",
		code: spellings{
			JS:     "\tacc = Math.min(acc, maxUpdates * step + acc % step);",
			Lua:    "\tacc = math.min(acc, maxUpdates * step + math.fmod(acc, step))",
			C:      "\tacc = fmin(acc, max_updates * step + fmod(acc, step));",
			Python: "\tacc = min(acc, max_updates * step + acc % step)",
			Go:     "\tacc = min(acc, maxUpdates*step+math.Mod(acc, step))",
		},
	}.in(loopcore.PhaseAdd, nil)
	whileDue = Line{code: spellings{
		JS: "\twhile (acc >= step) {", Lua: "\twhile acc >= step do", C: "\twhile (acc >= step) {", Python: "\twhile acc >= step:", Go: "\tfor acc >= step {",
	}}.in(loopcore.PhaseTest, due)
	update = Line{code: spellings{
		JS: "\t\tupdate(step);", Lua: "\t\tupdate(step)", C: "\t\tupdate(step);", Python: "\t\tupdate(step)", Go: "\t\tupdate(step)",
	}}.in(loopcore.PhaseUpdate, tick)
	subtractStep = Line{code: spellings{
		JS: "\t\tacc -= step;", Lua: "\t\tacc = acc - step", C: "\t\tacc -= step;", Python: "\t\tacc -= step", Go: "\t\tacc -= step",
	}}.in(loopcore.PhaseSubtract, held)
	endWhile = Line{code: spellings{JS: "\t}", Lua: "\tend", C: "\t}", Go: "\t}"}}
)

const whyCap = "The cap keeps its remainder, and does not hurry after a stall."

// These lines end a frame.
var (
	endUpdate   = Line{code: spellings{Lua: "end"}}
	openDraw    = Line{code: spellings{Lua: "function love.draw()"}}
	drawBlended = Line{code: spellings{
		JS: "\trender(acc / step);", Lua: "\trender(acc / step)", C: "\trender(acc / step);", Python: "\trender(acc / step)", Go: "\trender(acc / step)",
	}}.in(loopcore.PhaseDraw, alpha)
	drawLatest = Line{code: spellings{JS: "\trender(1);", Go: "\trender(1)"}}.in(loopcore.PhaseDraw, nil)
	// In LÖVE, the cap sleeps at the start of the frame. Sleeping in love.draw would delay the present, and add latency.
	sleepFirst = Line{isPlumbing: true, needs: isCapped, why: whyCap, code: spellings{
		Lua: "\tdeadline = math.max(deadline + 1 / fps, love.timer.getTime())\n\tlove.timer.sleep(math.max(deadline - love.timer.getTime(), 0))",
	}}
	sleepLast = Line{isPlumbing: true, needs: isCapped, why: whyCap, code: spellings{
		Python: "\tdeadline = max(deadline + 1 / fps, time.perf_counter())\n\ttime.sleep(max(deadline - time.perf_counter(), 0))",
	}}
	endLoop    = Line{code: spellings{JS: "}", Lua: "end", C: "}", Go: "}"}}
	timeToWait = Line{isPlumbing: true, needs: isCapped, code: spellings{
		C: "\n// After each frame, sleep for the seconds that this returns.\n// " + whyCap +
			"\ndouble loop_time_to_wait(double now) {\n\tdeadline = fmax(deadline + 1 / fps, now);\n\treturn deadline - now;\n}",
	}}
	askFirst = Line{code: spellings{JS: "requestAnimationFrame(frame);"}}
)

var fixedSteps = []Line{dropSteps, whileDue, update, subtractStep, endWhile, endUpdate, openDraw, drawBlended, sleepLast, endLoop, timeToWait, askFirst}

// jsAndGo returns a line for the teaching loops, which exist only in JavaScript and Go.
func jsAndGo(js, goCode string) Line { return Line{code: spellings{JS: js, Go: goCode}} }

var listings = map[string][]Line{
	"fixed": slices.Concat([]Line{
		keepLast, keepAcc, keepCap, openStart, startCap, endStart,
		typeFrame, openLoop, askAgain, takeStep, sleepFirst, readClock, skipEarlier, skipForCap, measureTime, keepTime, addTime,
	}, fixedSteps),
	"smooth": slices.Concat([]Line{
		keepLast, keepAcc, keepCap, openStart, startCap, newSmoother, endStart,
		typeFrame, openLoop, askAgain, takeStep, sleepFirst, readClock, skipEarlier, showSmoother, skipForCap, measureTime, keepTime, addSmoothTime,
	}, fixedSteps),
	"semi-fixed": {
		keepLast, jsAndGo("let acc = 0;", ""), openLoop, readClock, measureTime, keepTime, addTime,
		jsAndGo("\twhile (acc > 0) {", "\tfor acc > 0 {").in(loopcore.PhaseTest, due),
		jsAndGo("\t\tupdate(Math.min(acc, step));", "\t\tupdate(min(acc, step))").in(loopcore.PhaseUpdate, updateLength),
		jsAndGo("\t\tacc -= Math.min(acc, step);", "\t\tacc -= min(acc, step)").in(loopcore.PhaseSubtract, held),
		endWhile, drawLatest, askAgain, endLoop, askFirst,
	},
	"variable": {
		keepLast, openLoop, readClock, measureTime.in(loopcore.PhaseAdd, elapsed), keepTime.in(loopcore.PhaseAdd, nil),
		jsAndGo("\tupdate(dt / slow);", "\tupdate(dt / slow)").in(loopcore.PhaseUpdate, tick),
		drawLatest, askAgain, endLoop, askFirst,
	},
	"per-frame": {
		jsAndGo("function frame() {", openLoop.In(Go)).in(loopcore.PhaseMeasure, now),
		jsAndGo("\tupdate(step);", "\tupdate(step)").in(loopcore.PhaseUpdate, tick),
		drawLatest, askAgain, endLoop, askFirst,
	},
	"classic": {
		keepLast, jsAndGo("let acc = 0;", ""), openLoop, readClock,
		jsAndGo("\tconst dt = Math.min(now - last, 1);", "\tdt := min(now-last, 1)").in(loopcore.PhaseMeasure, elapsed),
		keepTime,
		Line{accumulates: true, code: spellings{JS: "\tacc += dt;", Go: "\tacc += dt"}}.in(loopcore.PhaseAdd, heldRealTime),
		jsAndGo("\twhile (acc > slow * step) {", "\tfor acc > slow*step {").in(loopcore.PhaseTest, due),
		jsAndGo(update.In(JS), update.In(Go)).in(loopcore.PhaseUpdate, tick),
		jsAndGo("\t\tacc -= slow * step;", "\t\tacc -= slow * step").in(loopcore.PhaseSubtract, heldRealTime),
		endWhile,
		jsAndGo("\trender(acc / slow / step);", "\trender(acc / slow / step)").in(loopcore.PhaseDraw, alpha),
		askAgain, endLoop, askFirst,
	},
	"throttled": {
		jsAndGo("let last = performance.now() / 1000 / slow;", ""), jsAndGo("let acc = 0;", ""), openLoop, askAgain,
		jsAndGo("\tconst now = ms / 1000 / slow;", "\tnow := clock() / slow").in(loopcore.PhaseMeasure, now),
		jsAndGo("\tif (now < last + 1 / fps) return;", "\tif now < last+1/fps { continue }").in(loopcore.PhaseMeasure, skip),
		Line{accumulates: true, code: spellings{JS: "\tacc += now - last;", Go: "\tacc += now - last"}}.in(loopcore.PhaseAdd, held),
		keepTime.in(loopcore.PhaseAdd, nil),
		whileDue, jsAndGo(update.In(JS), update.In(Go)).in(loopcore.PhaseUpdate, tick), subtractStep, endWhile, drawLatest, endLoop, askFirst,
	},
}
