// Package scenes holds the built-in games. Each shows one way in which time
// goes wrong, and publishes its results, with the exact answer, as watches.
//
// The scenes use only the public API of loopcore, as any other game would. They write float64(a*b) + c
// instead of a*b + c. The conversion stops the compiler from using a fused multiply-add, so a recording
// replays the same on every processor.
package scenes

import (
	"fmt"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// Scene is one built-in game.
type Scene struct {
	Name  string
	Shows string
	// Steady is set if it moves at a constant speed, so that any judder shows.
	Steady bool
	// LoadOnly is set if the scene exists only to use CPU time.
	LoadOnly bool
	// TakesPointer is set if the scene takes the inputs pointer_x and pointer_y. Each runs from 0 to 1 across the canvas.
	TakesPointer bool
	build        func(seed int64) loopcore.Game
}

// All lists the scenes.
func All() []Scene {
	return []Scene{
		{Name: "logo", Shows: "Speed that depends on the frame rate; judder", Steady: true, build: newLogo},
		{Name: "bullet", Shows: "Tunnelling, and swept collision as the cure", build: newBullet},
		{Name: "jump", Shows: "Height against step and integrator", build: newJump},
		{Name: "spring", Shows: "A step that is too large blowing up", build: newSpring},
		{Name: "input", Shows: "Presses lost or doubled, and latching as the cure", build: newInput},
		{Name: "drift", Shows: "Rounding error building up in float32", build: newDrift},
		{Name: "camera", Shows: "Smoothing that depends on the frame rate; a followed player who shakes", build: newCamera},
		{Name: "swarm", Shows: "Real processor load", LoadOnly: true, build: newSwarm},
		{Name: "drag", Shows: "Latency, as the lag of what you drag; tearing", TakesPointer: true, build: newDrag},
		{Name: "friction", Shows: "A slide whose length depends on the rate of updates", build: newFriction},
		{Name: "bounce", Shows: "Extrapolation drawing a ball inside a wall", build: newBounce},
	}
}

// New starts the scene that the settings name.
func New(s loopcore.Settings) (loopcore.Game, error) {
	var names []string
	for _, scene := range All() {
		if scene.Name == s.Scene {
			return scene.build(s.Seed), nil
		}
		names = append(names, scene.Name)
	}
	return nil, fmt.Errorf("scene %.40q is not one of %s", s.Scene, strings.Join(names, ", "))
}
