package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/handout"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
	"github.com/loopscope/loopscope/inspector/internal/out/slides"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
)

type exportFlags struct {
	*settingFlags
	out     string
	ofFile  bool // The input is a recording or a capture, and not a preset.
	length  duration
	picture pictures.Options
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export PRESET|FILE -o OUT.{gif,png,csv,json,html}",
		Short: "Write a picture for slides, a handout, the course as a site, a CSV, or a trace",
		Long: `Write a preset's run, a recording or a capture to a file. No display is needed.

  .gif   an animation of the lanes and the graph
  .png   the last frame of that animation
  .csv   a row for each frame
  .json  a Chrome trace, which Perfetto opens
  .html  a handout of a lesson, with every page

"export course -o DIR" writes the lecture, every lesson, a sandbox and the homework as
a static site. Name your own lessons after "course" to add them.`,
		Example: `  loopscope export judder -o judder.gif
  loopscope export lecture --page 3 --light -o slide.png
  loopscope export lecture -o handout.html
  loopscope export course my-lesson.toml -o site
  loopscope export run.lsr -o trace.json`,
		Args: arguments(1, math.MaxInt, "one preset or file"),
	}
	f := &exportFlags{settingFlags: addSettingFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVarP(&f.out, "output", "o", "", "The `FILE` to write; its extension gives the format. For the course, it is a folder")
	flags.Var(&f.length, "duration", "How much of a run to take (default 2s for a GIF, 4s for a PNG, else 10s)")
	flags.IntVar(&f.picture.Width, "width", 800, "A picture's width in px, from 320 to 3840")
	flags.BoolVar(&f.picture.Light, "light", false, "Draw dark on white")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if f.wantsCourse(args) {
			return f.course(args[1:])
		}
		if err := arguments(1, 1, "one preset or file")(cmd, args); err != nil {
			return err
		}
		if err := checkOverlap([]string{f.out}, args[0], f.frames); err != nil {
			return err
		}
		f.ofFile = framefile.HoldsFrames(args[0], f.dir)
		if f.ofFile {
			if err := f.refuse("a recording or a capture", append(settingNames(), "page")...); err != nil {
				return err
			}
		}
		switch ext := strings.ToLower(filepath.Ext(f.out)); ext {
		case ".csv", ".json":
			unused := []string{"width", "light"}
			if f.ofFile {
				unused = append(unused, "duration")
			}
			if err := f.refuse("this export, which has every frame and no picture", unused...); err != nil {
				return err
			}
			return f.table(args, ext)
		case ".gif", ".png":
			return f.pictures(args, ext)
		case ".html", ".htm":
			return f.handout(args[0])
		}
		return usagef("-o needs a file whose name ends in .gif, .png, .csv, .json or .html")
	}
	return cmd
}

// table writes the frames of a file, or of a preset's first lane.
func (f *exportFlags) table(args []string, ext string) error {
	if f.ofFile {
		file, err := openFile(f.cmd, args[0], f.process)
		if err != nil {
			return err
		}
		defer file.Close()
		return writers.Write(f.out, true, func(w io.Writer) error { return writeFrames(w, ext, args[0], file.Each) })
	}
	setup, err := f.setup(args)
	if err != nil {
		return err
	}
	specs, _ := setup.Specs() // f.setup has already returned any error.
	if len(specs) > 1 {
		warn(f.cmd, "This preset has %d lanes. Writing the first.", len(specs))
	}
	return writers.Write(f.out, true, func(w io.Writer) error {
		return writeFrames(w, ext, args[0], func(add func(*loopcore.Report)) error {
			return setup.Model(f.cmd.Context(), specs[0], runLength(f.length, setup), add)
		})
	})
}

func writeFrames(w io.Writer, ext, path string, each func(func(*loopcore.Report)) error) error {
	if ext == ".json" {
		return writers.WholeTrace(w, filepath.Base(path), each)
	}
	return writers.WholeCSV(w, each)
}

func (f *exportFlags) pictures(args []string, ext string) error {
	if w := f.picture.Width; w < 320 || w > 3840 {
		return usagef("--width %d is out of range; use 320 to 3840", w)
	}
	f.picture.Animated = ext == ".gif"
	f.picture.Length = time.Duration(f.length)
	var data bytes.Buffer
	var show *pictures.Show
	if f.ofFile {
		file, err := openFile(f.cmd, args[0], f.process)
		if err != nil {
			return err
		}
		if err := f.refuse("a capture, which is drawn whole", "duration"); err != nil && file.Recording == nil {
			file.Close()
			return err
		}
		if show, err = pictures.OfFile(file, f.picture); err != nil {
			return err
		}
	} else {
		setup, err := f.setup(args)
		if err != nil {
			return err
		}
		if f.lessonPage != nil && slides.HasPicture(f.lessonPage) {
			return f.pagePicture(setup)
		}
		if show, err = pictures.OfSetup(setup, f.picture); err != nil {
			return err
		}
	}
	if err := show.Write(f.cmd.Context(), &data); err != nil {
		return err
	}
	return writers.WriteFile(f.out, data.Bytes(), true)
}

// pagePicture exports a lesson page that shows a special picture: race, ledge, leap, refreshes, screen or press. The
// usual lanes and graph would miss the point of such a page, so it is drawn as in the handout, from the start of its
// run. For a GIF, the playback speed is printed.
func (f *exportFlags) pagePicture(setup lanes.Setup) error {
	ctx := f.cmd.Context()
	page, err := pictures.OfPage(ctx, setup, f.lessonPage, f.picture)
	if err != nil {
		return err
	}
	if !f.picture.Animated {
		still, err := page.Still(ctx)
		if err != nil {
			return err
		}
		return writers.WriteFile(f.out, still, true)
	}
	moving, speed, err := page.Moving(ctx)
	if err != nil {
		return err
	}
	if moving == nil {
		return errors.New("the run has too few frames to animate; give a longer --duration, or write a .png")
	}
	warn(f.cmd, "%s", speed)
	return writers.WriteFile(f.out, moving, true)
}

func (f *exportFlags) handout(name string) error {
	if f.ofFile {
		return usagef("a handout needs a lesson; for an HTML report of this file, run: loopscope report %s -o %s", shellWord(name), shellWord(f.out))
	}
	if err := f.refuseChanges("a handout"); err != nil {
		return err
	}
	entry, lesson, err := f.loadLesson(name)
	if err != nil {
		return err
	}
	lesson.Title = cmp.Or(lesson.Title, entry.Name)
	bar := progressBar(int64(len(lesson.Pages)), "Drawing")
	defer func() { _ = bar.Finish() }()
	return writers.Write(f.out, true, func(w io.Writer) error {
		return handout.Write(f.cmd.Context(), w, lesson, func() { _ = bar.Add(1) })
	})
}
