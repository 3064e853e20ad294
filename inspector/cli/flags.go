package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/scenes"
	"github.com/loopscope/loopscope/presets"
)

// settingFlags are the flags of every command that runs a loop.
type settingFlags struct {
	cmd             *cobra.Command
	params          []string
	live            bool
	page            int
	dir             string
	frames, process string

	lessonPage *presets.Page // This is set by the setup method. It is nil if the preset has no pages.
}

func flagName(key string) string { return strings.ReplaceAll(key, "_", "-") }

func addSettingFlags(cmd *cobra.Command) *settingFlags {
	f := &settingFlags{cmd: cmd}
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, key := range loopcore.Keys() {
		if key.Name == "scene" {
			for _, scene := range scenes.All() {
				key.Choices = append(key.Choices, scene.Name)
			}
		}
		help := key.Help
		if limits := key.Range(); limits != "" {
			help += " (" + limits + ")"
		}
		value := key.Text(loopcore.Defaults())
		if key.Name == "clock" || value == "0" {
			value = ""
		}
		flags.String(flagName(key.Name), value, help)
		_ = cmd.RegisterFlagCompletionFunc(flagName(key.Name), cobra.FixedCompletions(key.Choices, cobra.ShellCompDirectiveNoFileComp))
	}
	flags.StringArrayVar(&f.params, "param", nil, "Set one of the scene's parameters, as `name=value`; may be repeated")
	flags.BoolVar(&f.live, "live", false, "Short for --clock live")
	flags.Var(framesFlag{&f.frames}, "frames", "Take the frame times from a capture or recording `FILE`")
	addProcessFlag(cmd, &f.process)
	flags.IntVar(&f.page, "page", 1, "The page to take, if the preset is a lesson")
	addPresetsFlag(cmd, &f.dir)
	cmd.ValidArgsFunction = func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		var names []string
		for _, e := range append(presets.InDir(f.dir), presets.Builtin()...) {
			names = append(names, e.Name)
		}
		return names, cobra.ShellCompDirectiveDefault
	}
	return f
}

// framesFlag is --frames. Other flags use their last value when repeated, but this one returns an error. A user who
// names two files wants to compare them, so the error suggests "loopscope diff".
type framesFlag struct{ path *string }

func (framesFlag) Type() string     { return "string" }
func (f framesFlag) String() string { return *f.path }

func (f framesFlag) Set(path string) error {
	if *f.path != "" && *f.path != path {
		return fmt.Errorf("it takes only one file, which all the loops share. To compare two files:\n"+
			"  loopscope diff %s %s", shellWord(*f.path), shellWord(path))
	}
	*f.path = path
	return nil
}

func addProcessFlag(cmd *cobra.Command, process *string) {
	cmd.Flags().StringVar(process, "process", "", "The application `NAME` or PID to take from a capture")
}

func addPresetsFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "presets", presets.UserDir(), "The `DIR` of your own presets")
}

// settingNames lists the flags that say how a loop runs.
func settingNames() []string {
	names := []string{"param", "live", "frames"}
	for _, key := range loopcore.Keys() {
		names = append(names, flagName(key.Name))
	}
	return names
}

// refuse returns a usage error if any of the named flags was given. where describes the case in which they have no
// effect.
func (f *settingFlags) refuse(where string, names ...string) error {
	if i := slices.IndexFunc(names, f.cmd.Flags().Changed); i >= 0 {
		return usagef("--%s does not apply to %s", names[i], where)
	}
	return nil
}

// patch returns the settings that the user gave as flags.
func (f *settingFlags) patch() (loopcore.Patch, error) {
	patch := loopcore.Patch{}
	for _, key := range loopcore.Keys() {
		if flag := f.cmd.Flags().Lookup(flagName(key.Name)); flag.Changed {
			patch[key.Name] = flag.Value.String()
		}
	}
	settings, err := loopcore.Defaults().Apply(patch)
	if err != nil {
		return nil, usageError{err}
	}
	for key := range patch {
		patch[key] = settings.Patch()[key]
	}
	if f.live {
		if settings.Clock != loopcore.Live {
			return nil, usagef("--live and --clock modelled contradict each other")
		}
		patch["clock"] = string(loopcore.Live)
	}
	if patch["clock"] == string(loopcore.Live) && f.frames != "" {
		return nil, usagef("--frames replaces the live clock; give one or the other")
	}
	for _, param := range f.params {
		name, value, ok := strings.Cut(param, "=")
		if !ok {
			return nil, usagef("--param %.40q has no value; write name=value", param)
		}
		patch[lanes.ParamKey(name)] = value
	}
	return patch, nil
}

// setup loads the preset, if args names one, and applies the flags on top of it.
func (f *settingFlags) setup(args []string) (lanes.Setup, error) {
	setup, err := f.setupWithoutFrames(args)
	if err == nil && f.frames != "" {
		setup.Frames, err = frameTimes(f.cmd, f.frames, f.process)
	}
	return setup, err
}

// setupWithoutFrames is like setup, but does not read the file that --frames names.
func (f *settingFlags) setupWithoutFrames(args []string) (lanes.Setup, error) {
	patch, err := f.patch()
	if err != nil {
		return lanes.Setup{}, err
	}
	setup := lanes.Setup{Games: lanes.Scenes()}
	namesCapture := slices.ContainsFunc(f.cmd.Flags().Args(), func(arg string) bool { return framefile.HoldsFrames(arg, f.dir) })
	if f.frames == "" && !namesCapture {
		err = f.refuse("a run with no capture; give one with --frames", "process")
	}
	if len(args) == 0 {
		err = cmp.Or(err, f.refuse("a run with no lesson; name one first", "page"))
	}
	if err != nil {
		return setup, err
	}
	if len(args) > 0 {
		entry, err := presets.Find(args[0], f.dir)
		if err != nil {
			return setup, err
		}
		p, err := entry.Load(setup.Games.Params)
		if err != nil {
			if _, other := entry.Load(nil); other == nil && patch["scene"] != "" {
				err = fmt.Errorf("%w\nA preset's parameters are those of its own scene, logo by default, so set scene in the file", err)
			}
			return setup, err
		}
		if f.page < 1 || f.page > max(len(p.Pages), 1) {
			return setup, usagef("--page %d is out of range; %s has %s", f.page, args[0], readable.Count(len(p.Pages), "page"))
		}
		setup = setup.From(p, f.page-1)
		if len(p.Pages) > 0 {
			f.lessonPage = &p.Pages[f.page-1]
		}
	}
	setup.Flags = patch
	if _, err := setup.Specs(); err != nil {
		return setup, usageError{err} // The preset is valid by itself, so a flag caused this error.
	}
	return setup, nil
}

// duration is a flag for a positive time, with a unit.
type duration time.Duration

func (d *duration) Type() string { return "time" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	const most = 365 * 24 * time.Hour
	v, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || v <= 0 || v > most {
		return errors.New(`write a time above zero and up to a year, with its unit, such as "500ms", "10s" or "2m"`)
	}
	*d = duration(v)
	return nil
}

func addOutputFlags(cmd *cobra.Command) *writers.Paths {
	paths := addCSVFlag(cmd)
	cmd.Flags().StringVar(&paths.Record, "record", "", "Record the run to `FILE`, for replay")
	cmd.Flags().BoolVar(&paths.Force, "force", false, "Let --record replace a file")
	return paths
}

func addCSVFlag(cmd *cobra.Command) *writers.Paths {
	paths := &writers.Paths{Stdout: os.Stdout}
	cmd.Flags().StringVar(&paths.CSV, "csv", "", "Write a row for each frame to `FILE`; - is standard output")
	return paths
}

// checkOverlap returns a usage error if an output would overwrite one of the inputs, or another output.
func checkOverlap(outputs []string, inputs ...string) error {
	for i, out := range outputs {
		for _, other := range slices.Concat(inputs, outputs[:i]) {
			if sameFile(out, other) || out != "" && slices.Contains(outputs[:i], out) {
				return usageError{fmt.Errorf("%s would be written over while it is in use; choose another name", out)}
			}
		}
	}
	return nil
}

// sameFile reports whether two paths name the same regular file. A device, such as a terminal, does not count, because
// it is safe to both read and write.
func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}
