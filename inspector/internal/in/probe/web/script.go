// Package web puts our probe into a web page: the script, a server for the page's
// folder, and the browser.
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

// scriptOrder has each file after those whose values it uses as it loads.
var scriptOrder = []string{
	"natives", "maps", "storage", "sites", "errors", "clock", "random", "callbacks", "timers", "display", "animations",
	"series", "canvas", "webgl", "dom", "pixels",
	"timeline", "marks", "breakpoints", "control", "checkpoints", "live", "input", "picture", "profiler", "link",
	"journal", "checksum", "events", "arrivals", "stored", "hurry", "replay", "scripted",
	"painting", "loading", "texts", "scene", "activity", "offers", "state", "hooks", "evening", "stage", "trial", "modelled", "main",
}

// scriptName is how the probe knows its own lines in a stack.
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
	// Rates has the displays that take turns, BlockFrames frames at a time. It has one for a steady display.
	Rates       []float64 `json:"rates"`
	BlockFrames int       `json:"blockFrames"`
	Exaggerated []int     `json:"exaggerated"`
	IsSurvey    bool      `json:"isSurvey"`
	WantsOffers bool      `json:"wantsOffers"`
}

// foldSeed brings a seed into the 32 bits that the script's generator has.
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
	// waitingProbe holds that function, from one script of a document until the next calls it.
	waitingProbe = `globalThis[Symbol.for("loopscope.waiting")]`
)

func (c config) json() string {
	settings, _ := json.Marshal(c) // Its fields always encode.
	return string(settings)
}

// script is the whole probe, for a page that gets it from our server.
func (c config) script() string { return probeSource() + "(" + c.json() + ");" + sourceComment }

// waitingScript is the same in every run, so a tab compiles it only once.
func waitingScript() string { return waitingProbe + " = " + probeSource() + ";" + sourceComment }

// startingScript follows the waitingScript.
func (c config) startingScript() string {
	return fmt.Sprintf("{ const start = %[1]s; delete %[1]s; start(%s); }", waitingProbe, c.json()) + sourceComment
}
