// Package web puts our probe into a web page. It has the probe's script, a server for the page's folder, and the
// code that drives the browser.
//
// The probe is the JavaScript in script/. script.go embeds the files and joins them into one function, in the order
// of scriptOrder, so there is no build step. The files share their top-level names, and the page sees none of those
// names.
//
// # Live pages
//
// In "loopscope attach", the page runs in real time. live.js drives it, and link.js speaks the protocol of
// docs/protocol.md. So to the inspector, a page is one more source.Attached. There, a motion.Meter holds each frame
// briefly, to work out its judder. A motion.Track keeps the drawn numbers of the last two minutes, or 65,536
// frames, for Lane.Combs.
//
// # Going back
//
// journal.js records each time that the page's code runs, with the cause and the values that the code read. To go
// back, reload.go reloads the page and hands it the journal, which replay.js plays. The inspector's run continues,
// and its next frame is marked Rewound. patcher.go serves a patch to a live page.
//
// # Modelled pages
//
// In "loopscope check", the page's time moves only when we advance it. check.Run gives a probe.Plan to a Player,
// and judges the probe.Trace that comes back. The Player calls modelled.js over the DevTools protocol. It also
// tracks the page's network requests, which the probe cannot see. Runs share a few tabs, which tabs.go clears
// between runs. A tab that cannot be cleared for certain is closed.
//
// # Words in the script
//
// A series is one drawn number followed over time, such as a sprite's x (series.js). A hook is a call that package
// code inserts into the game's source (hooks.js). A turn is one uninterrupted run of the page's code (journal.js).
// "The Go side" is this package.
package web

import (
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
)

//go:embed script/*.js
var scriptFiles embed.FS

// scriptOrder is the order in which the files are joined. A file comes after every file whose values it uses while
// loading.
var scriptOrder = []string{
	"natives", "maps", "storage", "sites", "errors", "clock", "random", "callbacks", "timers", "display", "animations",
	"series", "canvas", "webgl", "dom", "pixels",
	"timeline", "marks", "breakpoints", "control", "checkpoints", "live", "input", "picture", "profiler", "link",
	"journal", "checksum", "events", "arrivals", "stored", "hurry", "replay", "scripted",
	"painting", "loading", "texts", "scene", "activity", "offers", "state", "hooks", "evening", "stage", "trial", "modelled", "main",
}

// scriptName is the probe's file name in stack traces. It tells the probe's own calls from the game's.
const scriptName = "loopscope-probe.js"

// config is what script/config.d.ts describes.
type config struct {
	Modelled          bool             `json:"modelled"`
	Headless          bool             `json:"headless"`
	Address           string           `json:"address"`
	Name              string           `json:"name"`
	Seed              int32            `json:"seed"`
	Storage           [][2]string      `json:"storage"`
	FirstRefresh      float64          `json:"firstRefresh"`
	TimeoutMS         int64            `json:"timeoutMs"`
	SendsPictures     bool             `json:"sendsPictures"`
	KeepsJournal      bool             `json:"keepsJournal"`
	Samples           bool             `json:"samples"`
	PictureSize       int              `json:"pictureSize"`
	PictureIntervalMS int64            `json:"pictureIntervalMs"`
	State             *stateConfig     `json:"state"`
	Trial             *probe.TrialPlan `json:"trial"`
}

type stateConfig struct {
	FromMS float64 `json:"fromMs"`
	// Rates lists the refresh rates to alternate between, switching every BlockFrames frames. A steady display has
	// one rate.
	Rates       []float64 `json:"rates"`
	BlockFrames int       `json:"blockFrames"`
	Exaggerated []int     `json:"exaggerated"`
	IsSurvey    bool      `json:"isSurvey"`
	WantsOffers bool      `json:"wantsOffers"`
}

// foldSeed reduces a seed to the 32 bits that the script's random generator takes.
func foldSeed(seed int64) int32 { return int32(seed) ^ int32(seed>>32) }

func joinScripts(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		data, _ := scriptFiles.ReadFile("script/" + name + ".js") // A test checks the list.
		text.Write(data)
	}
	return text.String()
}

// TimeScripts is the part of the probe that models a page's time. The course's site plays the homework with it.
func TimeScripts() string { return joinScripts("natives", "maps", "clock", "timers", "display") }

// probeSource joins the files into one function, so that the page sees none of their names.
var probeSource = sync.OnceValue(func() string {
	return "((config) => {\n\"use strict\";\n" + joinScripts(scriptOrder...) + "})"
})

const (
	sourceComment = "\n//# sourceURL=" + scriptName + "\n"
	// waitingProbe is a temporary global. waitingScript stores the probe's function there, and startingScript calls
	// and deletes it.
	waitingProbe = `globalThis[Symbol.for("loopscope.waiting")]`
)

func (c config) json() string {
	settings, _ := json.Marshal(c) // Its fields always encode.
	return string(settings)
}

// script is the whole probe, for a page that gets it from our server.
func (c config) script() string { return probeSource() + "(" + c.json() + ");" + sourceComment }

// waitingScript defines the probe without starting it. Its text is the same in every run, so a tab compiles it only
// once.
func waitingScript() string { return waitingProbe + " = " + probeSource() + ";" + sourceComment }

// startingScript starts the probe with this config. It must run after waitingScript.
func (c config) startingScript() string {
	return fmt.Sprintf("{ const start = %[1]s; delete %[1]s; start(%s); }", waitingProbe, c.json()) + sourceComment
}
