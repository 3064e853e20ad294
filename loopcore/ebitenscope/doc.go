// Package ebitenscope shows an Ebitengine game in loopscope. Change
// ebiten.RunGame(game) to
//
//	ebitenscope.RunGame(game)
//
// and start the game with "loopscope attach -- go run .". With neither
// LOOPSCOPE_ADDR nor LOOPSCOPE_RECORD set, the game runs as it did before.
//
// The game may embed a [loopcore.Probe] for zones and watches, implement
// [loopcore.Tunable] for parameters, and implement [Interpolator].
//
// This is the only package of loopscope that imports Ebitengine.
//
// # Ticks and input
//
// Ebitengine still schedules the ticks, reads the input, and calls LayoutF and
// DrawFinalScreen. Each tick is one update, so a key press reaches exactly one update,
// at any step and slow factor. A press during a pause reaches the next update. As always
// in Ebitengine, two presses of one key between two ticks count as one press.
//
// # Controls
//
// A preset can set step, slow, fps, blend and the game's parameters.
//
//   - step sets the ticks per second (TPS), rounded to a whole number. "loopscope tune"
//     tests whether the game keeps its speed when the step changes.
//   - slow makes ticks come less often. ebiten.TPS stays the same, and ebiten.ActualTPS falls.
//   - fps waits after Draw. It starts uncapped, and cannot go above the vsync rate. One frame
//     catches up at most 5 ticks or 83 ms, whichever is more. So a 60 TPS game slows down below 12 fps.
//   - A pause stops the ticks, but Draw is still called. Resizing the window runs one tick,
//     because Ebitengine requires that.
//   - A breakpoint stops at the exact update. If more ticks were due in that frame, the game
//     misses them, and they count as dropped time. ebiten.Tick still counts them.
//
// # Limits
//
//   - If the game calls ebiten.SetTPS, the step slider follows. With ebiten.SyncWithFPS or 0,
//     there is no step. Game time and judder are then unknown, and only fps can be set.
//   - Read ebiten.TPS only inside the game's methods. Between frames, another goroutine
//     may see the slowed rate, 0 or -1.
//   - Without focus, Ebitengine draws at most 60 fps. After ebiten.SetRunnableOnUnfocused(false),
//     an unfocused game stops, and obeys no command until it has focus again.
//   - Render time is the time in Draw. The GPU's work and the buffer swap show as idle time.
//
// # The game's picture
//
// Four times a second, the inspector gets a picture of what Draw drew, without DrawFinalScreen.
// Reading a picture back from the GPU took about 2 ms with Mesa's software renderer on two
// cores. That time counts as neither update time nor render time.
//
// Each picture also leaves up to 640 KB of garbage. The garbage is not counted in the bytes
// that the game allocated. It still fills the heap, so a small game collects more often
// while it is attached.
package ebitenscope
