package scenes

import (
	"math"

	"github.com/loopscope/loopscope/loopcore"
)

// The choices of the smoothing parameter.
const (
	smoothExponential = iota
	smoothPerFrame
	smoothTimesDT
)

const (
	// followRate, in Hz, is the frame rate for which follow was tuned.
	followRate = 60
	// The camera's target jumps every jumpPeriod seconds. The remaining distance, called the gap, is
	// measured gapAfter seconds after each jump.
	jumpPeriod = 1.0
	gapAfter   = 0.5
	// timeSlack, in seconds, allows for frame times that were rounded to nanoseconds.
	timeSlack = 1e-6
	// largestDistance limits distances, so that a camera that overshoots further in each frame stays finite.
	largestDistance = 1e4
)

// camera is a smoothed camera that moves once per frame, with any loop. The scene tests it in two ways:
// catching up with a target that jumps, and following a running player.
//
// With per-frame smoothing, gap_percent is 20.6, 4.24 and 0.05 at 30, 60 and 144 fps. With exponential
// smoothing it is always 4.24. times-dt overshoots after a frame of over 1/6 s.
//
// With position=last-update, the scene ignores alpha, so the player shakes unless the update rate matches
// the frame rate. With position=interpolated, shake_px assumes that the loop interpolates.
type camera struct {
	state
	smoothing, follow, interpolated, speed float64

	ideal, frameDT float64 // The present frame's ideal time, and its length.

	sinceJump float64
	// gap is the fraction of the jump that the camera has not covered yet. doubledGap is the same for a
	// camera at twice the frame rate.
	gap, doubledGap         float64
	gapRead, doubledGapRead float64
	overshoot               float64

	playerX, previousX, step float64
	held                     float64 // The scene's own copy of the accumulator, in seconds.
	cameraX                  float64 // The camera's position in the previous frame.
	shake                    shakeMeter
}

func newCamera(int64) loopcore.Game {
	g := &camera{follow: 0.1, speed: 300, gap: 1, doubledGap: 1, gapRead: 1, doubledGapRead: 1}
	g.recordWidth = 1
	g.fields = []*float64{
		&g.ideal, &g.frameDT, &g.sinceJump, &g.gap, &g.doubledGap, &g.gapRead, &g.doubledGapRead, &g.overshoot,
		&g.playerX, &g.previousX, &g.step, &g.held, &g.cameraX,
	}
	g.fields = append(g.fields, g.shake.fields()...)
	g.publish()
	return g
}

func (g *camera) Params() []loopcore.Param {
	return []loopcore.Param{
		{
			Name: "smoothing", Value: &g.smoothing, Choices: []string{"exponential", "per-frame", "times-dt"},
			Help: "The share of the gap that a frame covers. exponential: 1 - (1 - follow)^(60 dt); per-frame: follow; times-dt: 60 follow dt",
		},
		{Name: "follow", Help: "The share of the gap that the camera covers in 1/60 s", Value: &g.follow, Min: 0.01, Max: 1},
		{Name: "position", Help: "Where the player is drawn, and the camera aims", Value: &g.interpolated, Choices: []string{"last-update", "interpolated"}},
		{Name: "speed", Unit: "px/s", Help: "How fast the player runs", Value: &g.speed, Min: 0, Max: 2000},
	}
}

func (g *camera) publish() {
	g.Watch("gap_percent", 100*g.gapRead)
	g.Watch("true_gap_percent", 100*math.Pow(1-g.follow, followRate*gapAfter))
	g.Watch("gap_at_double_fps_percent", 100*g.doubledGapRead)
	g.Watch("overshoot_percent", 100*g.overshoot)
	g.Watch("shake_px", g.shake.reading)
}

// kept returns the fraction of the gap that is left after a frame of dt seconds. It is negative if the camera overshoots.
func (g *camera) kept(dt float64) float64 {
	switch g.smoothing {
	case smoothPerFrame:
		return 1 - g.follow
	case smoothTimesDT:
		return 1 - float64(g.follow*followRate*dt)
	default:
		return power(1-g.follow, followRate*dt)
	}
}

// power rounds off the last digits of math.Pow, which differ between processors.
func power(base, exponent float64) float64 { return float64(float32(math.Pow(base, exponent))) }

func bounded(v float64) float64 { return min(max(v, -largestDistance), largestDistance) }

func (g *camera) StartFrame(ideal float64) {
	// StartFrame runs before the frame's updates. So this is the first moment at which the previous
	// frame's final player position is known.
	g.finishFollowing()
	g.frameDT = max(ideal-g.ideal, 0)
	g.ideal = ideal
	g.held += g.frameDT
	g.catchUp(g.frameDT)
	g.publish()
}

func (g *camera) Update(dt float64) {
	g.previousX = g.playerX
	g.playerX += float64(g.speed * dt)
	g.step = dt
	g.held -= dt
}

// catchUp moves the camera on by one frame toward the target that jumped.
func (g *camera) catchUp(dt float64) {
	if g.sinceJump >= jumpPeriod-timeSlack {
		g.sinceJump = 0
		g.gap = 1
		g.doubledGap = 1
		g.list = g.list[:0]
	}
	kept := g.kept(dt)
	doubledKept := g.kept(dt/2) * g.kept(dt/2)
	untilRead := gapAfter - g.sinceJump
	if untilRead > timeSlack && untilRead <= dt+timeSlack {
		share := min(untilRead/dt, 1)
		g.gapRead = g.gap * partWay(kept, share)
		g.doubledGapRead = g.doubledGap * partWay(doubledKept, share)
	}
	g.sinceJump += dt
	g.gap = bounded(g.gap * kept)
	g.doubledGap = bounded(g.doubledGap * doubledKept)
	g.overshoot = max(g.overshoot, -g.gap)
	g.plotGap()
}

// partWay returns the fraction of the gap that is left partway through a frame. kept is the fraction left
// after the whole frame, and share is how much of the frame has passed. This lets the gap be measured at
// the same moment at any frame rate.
func partWay(kept, share float64) float64 {
	if kept < 0 {
		return 1 + float64((kept-1)*share)
	}
	return power(kept, share)
}

// gapPoints is how many gaps the list holds, evenly spread over a jumpPeriod.
const gapPoints = 60

// plotGap adds the plot's points up to the current time. If a long frame skipped some points, they repeat
// the previous gap.
func (g *camera) plotGap() {
	due := int(min(g.sinceJump/jumpPeriod+timeSlack, 1) * gapPoints)
	stale := 1.0
	if len(g.list) > 0 {
		stale = g.list[len(g.list)-1]
	}
	for len(g.list) < due-1 {
		g.list = append(g.list, stale)
	}
	if len(g.list) < due {
		g.list = append(g.list, g.gap)
	}
}

// aim returns the position that the camera follows in this frame. It cannot use Render's alpha, because a
// replay does not call Render.
func (g *camera) aim() float64 {
	if g.interpolated == 0 {
		return g.playerX
	}
	return g.playerX + float64((g.clampedAccumulator()-g.step)*g.speed)
}

// clampedAccumulator returns the scene's accumulator, clamped to remove time that the loop has dropped. The
// usual range is 0 to one step. One more step is allowed on each side, for a loop that smooths its clock.
func (g *camera) clampedAccumulator() float64 { return min(max(g.held, -g.step), 2*g.step) }

// cameraPosition returns the camera's position in this frame.
func (g *camera) cameraPosition() float64 {
	aim := g.aim()
	return aim - bounded((aim-g.cameraX)*g.kept(g.frameDT))
}

func (g *camera) finishFollowing() {
	g.held = g.clampedAccumulator()
	g.cameraX = g.cameraPosition()
	g.shake.add(g.aim()-g.cameraX, g.frameDT)
}
