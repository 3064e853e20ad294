// Package loopcore is a game loop that you can ship. It can also be paused, stepped, rewound and measured.
//
// A [Game] updates and renders. A [Loop] decides when: [Loop.Run] paces it
// until a context ends, or an engine calls [Loop.Frame] once for each of its
// own frames. A game that keeps its own timestep uses a [Marker] instead, and
// an Ebitengine game uses the package ebitenscope.
//
// A frame is one drawing. An update advances the game by one step of game time, and the tick is the number
// of updates so far. The accumulator holds the game time that has not been simulated yet. Alpha is the
// accumulator divided by the step: the interpolation factor.
//
// A chance to draw is a moment at which a frame could start, such as a display refresh. The frame cap may
// skip it. A loop is traced while an inspector or a recording collects its details; see [Target]. The
// driving goroutine is the goroutine that runs the loop.
//
// The package needs no cgo, and imports only the standard library,
// golang.org/x/sys and its own timestep, packed and internal packages.
package loopcore
