// Package framefile opens a recording or a capture, whichever a file is.
package framefile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
	"github.com/loopscope/loopscope/presets"
)

// File is an open recording, or a capture with one stream chosen.
type File struct {
	Path      string
	Recording *recording.Recording
	Capture   *captures.Capture
	Stream    *captures.Stream
	// Part limits Each to some of the frames.
	Part Part

	file *os.File
}

// reader ends with its context, and tells how far it has got.
type reader struct {
	io.ReadSeeker
	ctx      context.Context
	progress func(bytes int)
}

func (r *reader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.ReadSeeker.Read(p)
	if r.progress != nil {
		r.progress(n)
	}
	return n, err
}

// Open reads a file through. Progress may be nil. An error names the file.
func Open(ctx context.Context, path, process string, progress func(bytes int)) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, file: file}
	in := &reader{ReadSeeker: file, ctx: ctx, progress: progress}
	if err := f.read(in, process); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	in.progress = nil
	return f, nil
}

func (f *File) read(in io.ReadSeeker, process string) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("is a folder, not a file")
	}
	// A pipe can be read only once, so it can only be a capture.
	if info.Mode().IsRegular() {
		if f.Recording, err = recording.Read(in); !errors.Is(err, recording.ErrNotRecording) {
			return err
		}
		if _, err := in.Seek(0, io.SeekStart); err != nil {
			return err
		}
	}
	if f.Capture, err = captures.Read(in); err == nil {
		f.Stream, err = f.Capture.Choose(process)
	}
	return err
}

// Close lets go of the file. A capture's frames stay readable.
func (f *File) Close() { _ = f.file.Close() }

// OfScene reports whether it is a recording of one of our own scenes, which the
// format marks by an empty title.
func (f *File) OfScene() bool { return f.Recording != nil && f.Recording.Title == "" }

// Frames counts the frames of the whole file.
func (f *File) Frames() int64 {
	if f.Recording != nil {
		return f.Recording.Frames
	}
	return int64(f.Stream.Len())
}

// Each hands over the frames in order.
func (f *File) Each(each func(*loopcore.Report)) error {
	if f.Part == (Part{}) {
		return f.eachOfAll(each)
	}
	cut := cutter{Part: f.Part, each: each}
	if err := f.eachOfAll(cut.add); err != nil {
		return err
	}
	if !cut.hasBegun {
		return fmt.Errorf("%s: has no frame in that part; it lasts %.2f s", f.Path, cut.now.Seconds())
	}
	return nil
}

func (f *File) eachOfAll(each func(*loopcore.Report)) error {
	if f.Recording == nil {
		return f.Stream.Each(each)
	}
	return f.Recording.Each(func(r *loopcore.Report) error {
		each(r)
		return nil
	})
}

// Times returns the frames as chances to draw.
func (f *File) Times() (*spool.Times, error) {
	times := new(spool.Times)
	err := f.Each(func(r *loopcore.Report) { times.Add(times.Last() + r.Interval) })
	if err == nil && times.Len() == 0 {
		err = fmt.Errorf("%s: has no frames", f.Path)
	}
	return times, err
}

// Warning says what of the file could not be used, or is "".
func (f *File) Warning() string {
	if f.Recording != nil {
		return f.Recording.Damage
	}
	return f.Capture.Warning()
}

// IsRecording looks at the start of a file.
func IsRecording(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const signatureBytes = 16 // The magic number and the version fit in these.
	_, err = recording.Read(io.NewSectionReader(file, 0, signatureBytes))
	return !errors.Is(err, recording.ErrNotRecording)
}

// HoldsFrames tells a recording or a capture from a preset, for a command that
// takes either. The name decides only when the content cannot.
func HoldsFrames(path, presetDir string) bool {
	entry, err := presets.Find(path, presetDir)
	namesPreset := err == nil && entry.Path != path
	if namesPreset || presets.IsFile(path) {
		return false
	}
	if slices.Contains([]string{".csv", ".json", ".lsr", ".gz"}, strings.ToLower(filepath.Ext(path))) {
		return true
	}
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return false
	}
	_, err = presets.Load(path, nil)
	return err != nil
}
