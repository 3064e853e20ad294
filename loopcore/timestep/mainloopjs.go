package timestep

import "time"

var mainLoopKind = Kind{
	Name:    "mainloop-js",
	Summary: "MainLoop.js 1.0.4: a simple cap, and at most 240 updates in a frame",
	New: func(c Config, held float64) Algorithm {
		return &mainLoop{throttled: newThrottled(c, held)}
	},
	HasAlpha: true, OwnCap: true,
}

// mainLoopPanic is the most updates that MainLoop.js runs in one frame. The remaining time stays in the
// accumulator, so alpha can exceed 1.
const mainLoopPanic = 240

type mainLoop struct {
	throttled
	updatesRun int
}

func (l *mainLoop) Add(t time.Duration) time.Duration {
	l.updatesRun = 0
	return l.throttled.Add(t)
}

func (l *mainLoop) Next() (float64, bool) {
	dt, due := l.throttled.Next()
	return dt, due && l.updatesRun < mainLoopPanic
}

func (l *mainLoop) Subtract() {
	l.throttled.Subtract()
	l.updatesRun++
}

func (l *mainLoop) State() State {
	s := l.throttled.State()
	s.Alpha = max(l.sum, 0) / l.cfg.Step.millis()
	return s
}

func (l *mainLoop) Clone() Algorithm { return new(*l) }
