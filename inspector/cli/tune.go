package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/tune"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

type tuneFlags struct {
	*settingFlags
	rates, displays  []string
	maxCPU           string
	save, saveChoice string
	maxLatency       duration
	server, force    bool
}

func tuneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tune [PRESET|RECORDING]",
		Short: "Find the update rates that work, and the one to ship",
		Long: `Find the update rates that have no finding and meet the limits, and the one to
ship, by modelling each step, loop and blend on several displays or on a capture.
If no rate works, find a change that would make one work.
Give the cost of an update with --update-cost, or a recording to measure it in.`,
		Example: `  loopscope tune --update-cost 4ms
  loopscope tune --scene bullet --param speed=9000 --update-cost 2ms --save-choice game.toml
  loopscope tune --server --update-cost 6ms --rates 20,30,64,128`,
		Args: arguments(0, 1, "one preset or recording"),
	}
	f := &tuneFlags{settingFlags: addSettingFlags(cmd), maxLatency: duration(50 * time.Millisecond)}
	printer := addPrinter(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&f.displays, "displays", nil, "The displays' rates in Hz, as `A,B` (default 60,59.94,120,144)")
	flags.StringSliceVar(&f.rates, "rates", nil, "The update rates to try in Hz, as `A,B` (default 23 from 20 to 480)")
	flags.BoolVar(&f.server, "server", false, "Leave displays out, and look at overruns of the tick")
	flags.StringVar(&f.maxCPU, "max-cpu", "50%", "The most of one core to use, in `percent`")
	flags.Var(&f.maxLatency, "max-latency", "The most mean time from an input to the frame that shows it")
	flags.StringVar(&f.save, "save", "", "Save the lowest rate that fits as a preset `FILE`")
	flags.StringVar(&f.saveChoice, "save-choice", "", "Save the rate to ship as a preset `FILE`")
	flags.BoolVar(&f.force, "force", false, "Let --save or --save-choice replace a file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o, err := f.options(args)
		if err != nil {
			return err
		}
		for _, path := range []string{f.save, f.saveChoice} {
			if _, err := os.Lstat(path); err == nil && !f.force {
				return fmt.Errorf("%s: %w; --force replaces it", path, fs.ErrExist)
			}
		}
		r, err := searchWithBar(cmd, o)
		if err != nil {
			return err
		}
		if err := withoutClosedPipes(printTuning(printer, o, r)); err != nil {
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
		return errors.New("nothing fits, so no preset was saved")
	}
	if err := f.write(f.save, o.Preset(r.Recommended, r.Reason)); err != nil {
		return err
	}
	if f.saveChoice == "" && r.Choice != nil && r.Choice.Patch["step"] != r.Recommended["step"] {
		warn(f.cmd, "It has the lowest rate that fits; --save-choice saves %.6g Hz, the rate to ship.", r.Choice.RateHz)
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
	return f.write(f.saveChoice, o.Preset(r.Choice.Patch, r.Choice.Reason))
}

func (f *tuneFlags) write(path string, preset presets.Preset) error {
	data, err := preset.Encode()
	if err != nil {
		return err
	}
	if err := writers.WriteFile(path, data, f.force); err != nil {
		return err
	}
	warn(f.cmd, "Saved %s", path)
	warn(f.cmd, "To try it on your game: loopscope attach %s GAME", process.Quote(path))
	return nil
}

func (f *tuneFlags) options(args []string) (*tune.Options, error) {
	measuredIn := f.frames
	if len(args) > 0 && framefile.HoldsFrames(args[0], f.dir) {
		measuredIn = args[0]
		args = nil
	}
	if err := checkOverlap([]string{f.save, f.saveChoice}, f.frames, measuredIn); err != nil {
		return nil, err
	}
	setup, err := f.setup(args)
	if err != nil {
		return nil, err
	}
	setup.Lanes = nil
	var costs *tune.Costs
	if measuredIn != "" {
		if setup, costs, err = f.measure(setup, measuredIn); err != nil {
			return nil, err
		}
	}
	if setup.Frames != nil || f.server {
		if err := f.refuse("a server, or frames from a file", "displays", "refresh"); err != nil {
			return nil, err
		}
	}
	o := tune.Defaults(setup)
	given := f.cmd.Flags().Changed
	o.Costs = costs
	o.RatesGiven = given("rates") || given("step")
	specs, err := setup.Specs()
	if err != nil {
		return nil, usageError{err}
	}
	s := specs[0].Settings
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
	if s.UpdateCost == 0 {
		warn(f.cmd, "No --update-cost is given, so updates count as free.")
	}
	o.Server = f.server
	o.MaxLatency = time.Duration(f.maxLatency)
	cpu := []float64{0}
	err = errors.Join(
		parseNumbers("--rates", f.rates, "hz", 1, 10000, &o.Rates),
		parseNumbers("--displays", f.displays, "hz", 1, 1000, &o.Displays),
		parseNumbers("--max-cpu", []string{f.maxCPU}, "%", 0.001, 100, &cpu))
	o.MaxCPU = cpu[0]
	return o, err
}

// measure takes the costs from a recording, where flags give none. A capture
// that is named in place of a preset becomes the clock.
func (f *tuneFlags) measure(setup lanes.Setup, path string) (lanes.Setup, *tune.Costs, error) {
	if path == f.frames && !framefile.IsRecording(path) {
		return setup, nil, nil
	}
	file, err := openFile(f.cmd, path, f.process)
	if err != nil {
		return setup, nil, err
	}
	defer file.Close()
	if file.Recording == nil {
		setup.Frames, err = file.Times()
		return setup, nil, err
	}
	var profiler tune.Profiler
	if err := file.Each(profiler.Add); err != nil {
		return setup, nil, err
	}
	profile := profiler.Profile(file.OfScene() && path != f.frames)
	var costs *tune.Costs
	if _, costGiven := setup.Shared()["update_cost"]; !costGiven {
		costs = profile.Costs
	}
	measured := profile.Settings
	// What was measured lies under the preset and the flags.
	setup.Layers = lanes.Layers{Preset: measured, Flags: setup.Shared()}
	if profile.HasUpdateTimes {
		warn(f.cmd, "Measured in %s: an update costs %s, and a render %s.", path, measured["update_cost"], measured["render_cost"])
	} else {
		warn(f.cmd, "%s has no update times, so all its work counts as a render of %s. A page tells them with window.loopscope.updates, and other games with a client.",
			path, measured["render_cost"])
	}
	if limit := measured["fps"]; limit != "" && limit == setup.Shared()["fps"] && !f.server {
		warn(f.cmd, "Its cap of %s fps is kept; --fps 0 lifts it.", limit)
	}
	return setup, costs, nil
}

// parseNumbers leaves the list as it is if there are no texts.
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

func printTuning(p *printer, o *tune.Options, r tune.Result) error {
	value := struct {
		Range       *tune.Range      `json:"range"`
		Choice      *tune.Choice     `json:"choice"`
		Obstacle    string           `json:"obstacle,omitempty"`
		Changes     []tune.Change    `json:"changes"`
		Recommended map[string]any   `json:"recommended"`
		Reason      string           `json:"reason"`
		Candidates  []tune.Candidate `json:"candidates"`
	}{Range: r.Range, Choice: r.Choice, Obstacle: r.Obstacle, Changes: r.Changes, Reason: r.Reason, Candidates: r.Candidates}
	var unavoided []string
	if r.Recommended != nil {
		value.Recommended = presets.Values(r.Recommended)
	} else {
		for _, c := range r.Candidates {
			unavoided = append(unavoided, c.Findings...)
		}
	}
	return errors.Join(p.emit(value, func(s *sheet) {
		s.tuningAnswer(o, r)
		s.row()
		header, rows := o.Table(r)
		for _, row := range slices.Insert(rows, 0, header) {
			s.row(row...)
		}
		if r.Recommended != nil {
			s.row()
			s.row("For the least CPU, and what --save writes:")
			s.row("Recommended: " + findings.Describe(r.Recommended))
			s.paragraph("", readable.Line(r.Reason))
			// The table pushes the answer off the screen, and the last lines must not pass for it.
			if r.Choice != nil && r.Choice.Patch["step"] != r.Recommended["step"] {
				s.row()
				s.row(fmt.Sprintf("The rate to ship is %.6g Hz, as above. --save-choice writes that.", r.Choice.RateHz))
			}
		}
	}), p.guard(unavoided))
}

// tuningAnswer writes what to do: the choice and the range, or the changes that would give one.
func (s *sheet) tuningAnswer(o *tune.Options, r tune.Result) {
	const indent = "  "
	if r.Choice == nil {
		s.paragraph("", r.Obstacle)
		s.paragraph(indent, o.Cost())
	} else {
		s.row(r.Choice.Headline())
		s.paragraph(indent, r.Choice.Reason+" "+o.Cost())
		s.paragraph(indent, tune.StepCaution)
		s.row()
		s.paragraph("", r.Range.Headline())
		s.paragraph(indent, r.Range.Below.Reason)
		s.paragraph(indent, r.Range.Above.Reason)
	}
	if len(r.Changes) > 0 {
		s.row()
		s.row(tune.ChangesHeadline)
	}
	for _, change := range r.Changes {
		s.paragraph(indent, change.Text)
	}
}
