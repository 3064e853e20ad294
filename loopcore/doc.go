// Package loopcore is a game loop fit to ship, which can also be paused,
// stepped, rewound and measured.
//
// A [Game] updates and renders. A [Loop] decides when: [Loop.Run] paces it
// until a context ends, or an engine calls [Loop.Frame] once for each of its
// own frames. A game that keeps its own timestep uses a [Marker] instead, and
// an Ebitengine game uses the package ebitenscope.
//
// A frame is one drawing. An update advances the game by one step of game
// time, and the tick is the count of updates. The accumulator holds game time
// not yet updated, and alpha is its share of a step.
//
// The package needs no cgo, and imports only the standard library,
// golang.org/x/sys and its own timestep, packed and internal packages.
package loopcore
