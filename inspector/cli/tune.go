package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/trial"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

type tuneFlags struct {
	gameFlags
	rates, displays   []string
	maxCPU, maxChange string
	length, start     duration
	save, saveChoice  string
	maxLatency        duration
	server, force     bool
}

func tuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune [PRESET|RECORDING] [PAGE] [-- COMMAND...]",
		Short: "Find the update rates that work, and the one to ship",
		Long: `Find the update rates that have no finding and meet the limits, and the one to
ship. If no rate works, find a change that would make one work.

With a PAGE or a COMMAND, each rate is first tried on the game itself, to measure
what an update costs and whether the game keeps its speed. A page also plays the
same input at each rate, and its outcomes are compared. The game must let loopscope
set its step, through loopscope.step in a page, ebitenscope, a client, or a loopcore.Loop.

Otherwise give the cost of an update with --update-cost, or a recording or a log
that has it. Each step, loop and blend is then modelled on several displays.
With --step, only that step is tried, and with --refresh, only that display.
--loop and --blend fix their choices in the same way.`,
		Example: `  loopscope tune ./mygame --input "0.5s press Space"
  loopscope tune -- go run ./mygame
  loopscope tune --update-cost 4ms
  loopscope tune --scene bullet --param speed=9000 --update-cost 2ms --save-choice game.toml
  loopscope tune --server --update-cost 6ms --rates 20,30,64,128`,
	}
	f := &tuneFlags{gameFlags: gameFlags{settingFlags: addSettingFlags(cmd)}, maxLatency: duration(50 * time.Millisecond)}
	printer := addPrinter(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.displays, "displays", nil, "The displays' rates in Hz, as `A,B` (default 60,59.94,120,144)")
	flags.StringSliceVar(&f.rates, "rates", nil, "The update rates to try in Hz, as `A,B` (default from 20 to 480)")
	flags.BoolVar(&f.server, "server", false, "Tune a server: ignore displays, and look for ticks that overrun")
	flags.StringVar(&f.maxCPU, "max-cpu", "50%", "The limit on CPU use, in `percent` of one core")
	flags.Var(&f.maxLatency, "max-latency", "The limit on the mean time from an input to the frame that shows it")
	flags.StringVar(&f.maxChange, "max-change", "5%", "How far a page's outcome may differ from its outcome at the highest rate, in `percent`")
	addInputFlag(cmd)
	flags.Var(&f.length, "duration", "How long a page is watched after its last input (default 3s)")
	flags.Var(&f.start, "start", "How long a command's game runs before it is measured, so that you can get past its menus (default 2s)")
	f.browser = addBrowserFlags(cmd)
	f.browser.Headless = true
	flags.StringVar(&f.save, "save", "", "Save the lowest rate that meets the limits as a preset `FILE`")
	flags.StringVar(&f.saveChoice, "save-choice", "", "Save the rate to ship as a preset `FILE`")
	flags.BoolVar(&f.force, "force", false, "Let --save or --save-choice replace a file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := f.options(args)
		if err != nil {
			return err
		}
		r, err := searchWithBar(cmd, o)
		if err != nil {
			return err
		}
		if err := withoutClosedPipes(tuning{Result: r, options: o, target: f.game().WrittenIn()}.print(printer)); err != nil {
			return err
		}
		return errors.Join(f.saveLowest(o, r), f.saveChosen(o, r))
	}
	return cmd
}

func (f *tuneFlags) saveLowest(o *tune.Options, r tune.Result) error {
	if f.save == "" {
		return nil
	}
	if r.Recommended == nil {
		return errors.New("no rate meets the limits, so no preset was saved")
	}
	if err := f.write(f.save, o, o.Preset(r.Recommended, r.Reason)); err != nil {
		return err
	}
	if f.saveChoice == "" && !o.IsCostAssumed() && r.Choice != nil && r.Choice.Patch["step"] != r.Recommended["step"] {
		warn(f.cmd, "The preset has the lowest rate that meets the limits; --save-choice saves %.6g Hz, the rate to ship.", r.Choice.RateHz)
	}
	return nil
}

func (f *tuneFlags) saveChosen(o *tune.Options, r tune.Result) error {
	if f.saveChoice == "" {
		return nil
	}
	if r.Choice == nil {
		return errors.New("no rate works, so no choice was saved")
	}
	return f.write(f.saveChoice, o, o.Preset(r.Choice.Patch, r.Choice.Reason))
}

func (f *tuneFlags) write(path string, o *tune.Options, preset presets.Preset) error {
	data, err := preset.Encode()
	if err != nil {
		return err
	}
	if err := writers.WriteFile(path, data, f.force); err != nil {
		return err
	}
	warn(f.cmd, "Saved %s", path)
	if o.IsCostAssumed() {
		warn(f.cmd, "Warning: it assumes that updates are free.")
	}
	warn(f.cmd, "To try it on your game: loopscope attach %s GAME", process.Quote(path))
	return nil
}

// options validates the flags and returns the search's options. If a game or a file was named, it also measures its
// update cost.
func (f *tuneFlags) options(args []string) (*tune.Options, error) {
	args, err := f.takeGame(args)
	if err != nil {
		return nil, err
	}
	if len(args) > 1 {
		return nil, usagef("%.60q is one argument too many; put -- before a game's command, as in: loopscope tune -- go run .", args[1])
	}
	measuredIn := f.frames
	if len(args) > 0 && framefile.HoldsFrames(args[0], f.dir) {
		measuredIn = args[0]
		args = nil
	}
	if err := cmp.Or(f.refuseUnused(measuredIn), checkOverlap([]string{f.save, f.saveChoice}, f.frames, measuredIn)); err != nil {
		return nil, err
	}
	setup, err := f.setupWithoutFrames(args)
	if err != nil {
		return nil, err
	}
	setup.Lanes = nil
	o := tune.Defaults(setup)
	tolerance := []float64{0}
	if err := errors.Join(f.readLimits(o), parseNumbers("--max-change", []string{f.maxChange}, "%", 0.1, 1e6, &tolerance)); err != nil {
		return nil, err
	}
	for _, path := range []string{f.save, f.saveChoice} {
		if _, err := os.Lstat(path); err == nil && !f.force {
			return nil, fmt.Errorf("%s: %w; --force replaces it", path, fs.ErrExist)
		}
	}
	return o, f.measure(o, measuredIn, tolerance[0])
}

func (f *tuneFlags) refuseUnused(measuredIn string) error {
	isCommand := len(f.command) > 0
	if measuredIn != f.frames && (f.page != nil || isCommand) {
		return usagef("tune measures a file or a game, and not both")
	}
	isCapture := measuredIn != "" && !framefile.IsRecording(measuredIn)
	if f.frames != "" || isCapture || f.server {
		if err := f.refuse("a server, or frames from a file", "displays", "refresh", "sync", "queue"); err != nil {
			return err
		}
	}
	var unused []string
	if f.page == nil {
		unused = append([]string{"input", "duration", "max-change"}, browserFlagNames...)
	}
	if err := f.refuse("a game that is not a page", unused...); err != nil || isCommand {
		return err
	}
	return f.refuse("a game that is not started by a command", "start")
}

// readLimits sets the search's limits, rates and displays from the flags. Each of --loop, --blend, --step and --refresh
// fixes that choice, so that no other value is tried.
func (f *tuneFlags) readLimits(o *tune.Options) error {
	specs, err := o.Setup.Specs()
	if err != nil {
		return usageError{err}
	}
	s := specs[0].Settings
	given := f.cmd.Flags().Changed
	_, o.CostIsGiven = o.Setup.Shared()["update_cost"]
	// tune saves an update cost of 0 when the cost is unknown, so 0 in a preset does not count as given.
	o.CostIsGiven = o.CostIsGiven && s.UpdateCost > 0 || given("update-cost")
	o.RatesGiven = given("rates") || given("step")
	if given("loop") {
		o.Loops = []string{s.Loop}
	}
	if given("blend") {
		o.Blends = []loopcore.Blend{s.Blend}
	}
	if given("step") {
		o.Rates = []float64{s.Step.Rate()}
	}
	if given("refresh") {
		o.Displays = []float64{s.Refresh}
	}
	o.Server = f.server
	o.MaxLatency = time.Duration(f.maxLatency)
	cpu := []float64{0}
	err = errors.Join(
		parseNumbers("--rates", f.rates, "hz", 1, trial.HighestHz, &o.Rates),
		parseNumbers("--displays", f.displays, "hz", 1, 1000, &o.Displays),
		parseNumbers("--max-cpu", []string{f.maxCPU}, "%", 0.001, 100, &cpu))
	o.MaxCPU = cpu[0]
	if err != nil {
		return err
	}
	f.play, err = withInputFlag(f.cmd, f.browser.play(s.Seed))
	return err
}

// measure measures the update and render costs of the game or the file. A cost from a flag or the preset overrides the
// measured cost.
func (f *tuneFlags) measure(o *tune.Options, path string, tolerance float64) (err error) {
	rates := trial.Rates
	if o.RatesGiven {
		rates = o.Rates
	}
	if f.frames != "" && (f.frames != path || f.page != nil || len(f.command) > 0) {
		if o.Setup.Frames, err = frameTimes(f.cmd, f.frames, f.process); err != nil {
			return err
		}
	}
	var profile tune.Profile
	writtenIn := f.game().WrittenIn()
	o.Remedy = tune.RemedyFor(writtenIn)
	switch {
	case f.page != nil:
		profile, err = f.tryPage(rates, tolerance)
	case len(f.command) > 0:
		o.Remedy = tune.RemedyFor(cmp.Or(writtenIn, "c"))
		profile, err = f.tryCommand(rates)
	case path != "":
		profile, err = f.measureFile(o, path)
	}
	if err != nil || profile.Settings == nil {
		return err
	}
	given := o.Setup.Shared()
	if !o.CostIsGiven {
		o.Costs = profile.Costs
		delete(given, "update_cost")
	}
	// The measured settings are the lowest layer, so the preset and the flags override them.
	o.Setup.Layers = lanes.Layers{Preset: profile.Settings, Flags: given}
	o.UseTrial(profile.Trial)
	if limit := profile.Settings["fps"]; limit != "" && limit == o.Setup.Shared()["fps"] && !f.server {
		warn(f.cmd, "The game's cap of %s fps is kept; --fps 0 removes it.", limit)
	}
	return nil
}

// measureFile reads the update and render costs from a file. If the file is a capture, or was given with --frames, the
// search also uses its frame times in place of a modelled display.
func (f *tuneFlags) measureFile(o *tune.Options, path string) (profile tune.Profile, err error) {
	file, err := openFile(f.cmd, path, f.process)
	if err != nil {
		return profile, err
	}
	defer file.Close()
	if path == f.frames || file.Recording == nil {
		if o.Setup.Frames, err = file.Times(); err != nil {
			return profile, err
		}
	}
	if file.Recording == nil && !file.Stream.IsLog() {
		profile = tune.ProfileOfCapture(file.Stream)
		if profile.Settings != nil {
			warn(f.cmd, "%s counts no updates, so each frame is assumed to run one. It costs %s.", path, profile.Settings["update_cost"])
		}
		return profile, nil
	}
	var profiler tune.Profiler
	if err := file.Each(profiler.Add); err != nil {
		return profile, err
	}
	profile = profiler.Profile(file.OfScene() && path != f.frames)
	switch {
	case profile.Costs != nil:
		warn(f.cmd, "Measured in %s: an update costs %s, and a render %s.", path, profile.Settings["update_cost"], profile.Settings["render_cost"])
	case file.Recording == nil:
		return tune.Profile{}, nil
	default:
		warn(f.cmd, "%s has no update times, so all its work counts as a render of %s. A page reports them with window.loopscope.updates, and other games with a client.",
			path, profile.Settings["render_cost"])
	}
	return profile, nil
}

// parseNumbers parses a flag's values into list. Each must be from least to most, and may end with unit. If texts is
// empty, list keeps its default.
func parseNumbers(flag string, texts []string, unit string, least, most float64, list *[]float64) error {
	const limit = 500 // A search of more would take many minutes.
	if len(texts) > limit {
		return usagef("%s takes at most %d numbers", flag, limit)
	}
	if len(texts) > 0 {
		*list = make([]float64, len(texts))
	}
	for i, text := range texts {
		v, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(strings.ToLower(text), unit)), 64)
		if err != nil || !(v >= least && v <= most) {
			return usagef("%s: %.20q is not a number from %g to %g", flag, text, least, most)
		}
		(*list)[i] = v
	}
	return nil
}

func searchWithBar(cmd *cobra.Command, o *tune.Options) (r tune.Result, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		r, err = tune.Search(cmd.Context(), o)
	}()
	bar := progressBar(100, "Searching")
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			_ = bar.Finish()
			return r, err
		case <-ticker.C:
			_ = bar.Set(int(100 * o.Progress()))
		}
	}
}
