package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
	"github.com/loopscope/loopscope/inspector/internal/out/report"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// Format is a kind of file to write. Its value is the file extension.
type Format string

// The formats.
const (
	Recording Format = ".lsr"
	Report    Format = ".html"
	Picture   Format = ".png"
	CSV       Format = ".csv"
	Trace     Format = ".json"
	Text      Format = ".txt"
	GIF       Format = ".gif"
	Patch     Format = ".patch"
)

// pictureWidth, in px, is enough to look sharp on a slide.
const pictureWidth = 1600

// Exports writes the current run, or a check, to files in the background.
type Exports struct {
	notices   *Notices
	run       *Run
	diagnosis *Diagnosis
	files     *Files

	// Light selects the light theme for exported pictures.
	Light   bool
	writing Job[written]
}

type written struct {
	path string
	err  error
}

type writer func(context.Context, io.Writer) error

// Writing reports whether a file is being written.
func (e *Exports) Writing() bool { return e.writing.Running() }

// IsOfSelection reports whether an export would have only the selected frames.
func (e *Exports) IsOfSelection() bool { return !e.diagnosis.Selection().IsEmpty() }

// Write starts to write the selected lane: the frames that are selected, or else all.
// A recording always has all. Unless replace is set, an existing file gives fs.ErrExist.
func (e *Exports) Write(format Format, path string, replace bool) error {
	if can := e.run.Can().Record; format == Recording && !can.OK() {
		return errors.New(can.WhyNot())
	}
	if first, end := e.run.Lane().History.Bounds(); first == end {
		return errors.New("there is no frame to save yet")
	}
	path, err := e.checkPath(format, path, replace)
	if err == nil {
		e.start(path, replace, e.writerOf(format))
	}
	return err
}

// WriteCheck starts to write a check. The format picks the part: the Report, a GIF of the two displays, or the Patch.
func (e *Exports) WriteCheck(r summary.Check, format Format, path string, replace bool) error {
	path, err := e.checkPath(format, path, replace)
	if err != nil {
		return err
	}
	e.start(path, replace, func(ctx context.Context, w io.Writer) error {
		switch format {
		case GIF:
			return report.GIFOfCheck(ctx, w, r)
		case Patch:
			_, err := io.WriteString(w, r.Patch.Diff)
			return err
		default:
			return report.OfChecks(w, []summary.Check{r})
		}
	})
	return nil
}

// WriteText starts to write some text.
func (e *Exports) WriteText(text, path string, replace bool) error {
	path, err := e.checkPath(Text, path, replace)
	if err == nil {
		e.start(path, replace, func(_ context.Context, w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
	}
	return err
}

// checkPath returns the absolute path to write, and adds the format's extension if the path has none. It refuses to overwrite a
// file that is being shown.
func (e *Exports) checkPath(format Format, path string, replace bool) (string, error) {
	if e.Writing() {
		return "", errors.New("the previous file is still being written; wait, and try again")
	}
	if info, err := os.Stat(path); path == "" || err == nil && info.IsDir() {
		return "", errors.New("the file needs a name")
	}
	if filepath.Ext(path) == "" {
		path += string(format)
	}
	existing, err := os.Stat(path)
	if err != nil {
		return filepath.Abs(path)
	}
	for _, input := range e.files.Paths() {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return "", fmt.Errorf("%s is open in this window, so it cannot be overwritten; choose another name", path)
		}
	}
	if !replace {
		return "", &fs.PathError{Op: "write", Path: path, Err: fs.ErrExist}
	}
	return filepath.Abs(path)
}

func (e *Exports) start(path string, replace bool, write writer) {
	e.notices.Tell("Writing " + path)
	e.writing.Start(func(ctx context.Context) written {
		return written{path, writers.Write(path, replace, func(w io.Writer) error { return write(ctx, w) })}
	})
}

func (e *Exports) poll() {
	if w, ok := e.writing.Take(); ok && !e.notices.Report(w.err) {
		e.notices.Tell("Saved " + w.path)
	}
}

// finish waits for a file that is being written.
func (e *Exports) finish() error {
	if !e.Writing() {
		return nil
	}
	return e.writing.Wait().err
}

// copierOf returns a function that gives a private copy of some of a lane's frames. That function is safe on any goroutine. An
// empty span means all frames.
func (e *Exports) copierOf(lane *source.Lane, frames Span) func() *source.Lane {
	first, end := lane.History.Bounds()
	if frames.IsEmpty() {
		frames = Span{From: first, To: end}
	}
	kept := &source.Lane{Title: lane.Title, Status: loopcore.Status{Settings: lane.Status.Settings, OwnLoop: lane.Status.OwnLoop}}
	copied := sync.OnceValue(func() *source.Lane {
		kept.History.Keep(frames.To - frames.From)
		frames.each(context.Background(), &lane.History, true, kept.History.Append)
		return kept
	})
	// A file's history never changes, so it can be copied later, in the background. A running game's history must be copied now.
	if !e.run.About().Complete {
		copied()
	}
	return copied
}

func framesOf(ctx context.Context, lane *source.Lane) writers.Frames {
	return func(each func(*loopcore.Report)) error {
		first, end := lane.History.Bounds()
		Span{From: first, To: end}.each(ctx, &lane.History, false, each)
		return ctx.Err()
	}
}

func (e *Exports) writerOf(format Format) writer {
	if c := e.files.Comparison(); c != nil && format == Report {
		return c.writeReport
	}
	if format == Picture {
		return e.pictureWriter()
	}
	selection := e.diagnosis.Selection()
	if format == Recording {
		selection = Span{}
	}
	about, file := e.run.About(), e.files.Shown()
	lane := e.run.Lane()
	copied := e.copierOf(lane, selection)
	return func(ctx context.Context, w io.Writer) error {
		// A whole file is read in place, because its history never changes.
		if !about.Complete || !selection.IsEmpty() {
			lane = copied()
		}
		frames := framesOf(ctx, lane)
		switch format {
		case Recording:
			recorder := recording.NewWriter(w, about.Title)
			return cmp.Or(frames(recorder.Add), recorder.Close())
		case CSV:
			return writers.WholeCSV(w, frames)
		case Trace:
			return writers.WholeTrace(w, lane.Title, frames)
		default:
			run := report.Run{Name: lane.Title, Frames: frames}
			if !selection.IsEmpty() {
				run.Part = partOf(&lane.History)
			}
			return writeReport(ctx, w, run, about, file)
		}
	}
}

func partOf(h *loopcore.History) framefile.Part {
	first, end := h.Bounds()
	start := h.Frame(first).Time - h.Frame(first).Interval
	return framefile.Part{From: start.Round(time.Millisecond), To: h.Frame(end - 1).Time.Round(time.Millisecond)}
}

// writeReport writes one run as HTML. file is nil if the frames come from a running game.
func writeReport(ctx context.Context, w io.Writer, run report.Run, about source.About, file *framefile.File) error {
	var tally summary.Tally
	tally.Analyzer.Start = run.Part.From
	if err := run.Frames(tally.Add); err != nil {
		return err
	}
	if file != nil {
		run.Name = file.Path
		run.Summary = tally.OfFile(ctx, file)
	} else {
		run.Summary = tally.Summary(ctx, findings.Subject{Scene: about.Builtin})
		run.Format = summary.RecordingFormat
		run.Application = about.Title
	}
	return report.OfRun(w, run)
}

func (e *Exports) pictureWriter() writer {
	var copiers []func() *source.Lane
	for i, lane := range e.run.Lanes() {
		var frames Span
		if i == e.run.Selected() {
			frames = e.diagnosis.Selection()
		}
		copiers = append(copiers, e.copierOf(lane, frames))
	}
	options := pictures.Options{Width: pictureWidth, Light: e.Light}
	return func(ctx context.Context, w io.Writer) error {
		var all []*source.Lane
		for _, copied := range copiers {
			all = append(all, copied())
		}
		return pictures.OfLanes(all, options).Write(ctx, w)
	}
}
