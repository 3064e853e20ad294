// Package framefile opens a file of frames, which may be a loopscope recording or another tool's capture.
// Callers can read both in the same way.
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

// reader wraps a file. It fails once its context is cancelled, and reports the size of each read to progress.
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

// Open opens a file and reads all of it once. For a capture, process selects the stream. progress may be nil. An
// error includes the file's name.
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
	// A recording needs seeking, so a pipe is always read as a capture.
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

// Close closes the file. A capture's frames can still be read afterwards.
func (f *File) Close() { _ = f.file.Close() }

// OfScene reports whether the file is a recording of a built-in scene. Such a recording has an empty title.
func (f *File) OfScene() bool { return f.Recording != nil && f.Recording.Title == "" }

// Frames counts the frames of the whole file.
func (f *File) Frames() int64 {
	if f.Recording != nil {
		return f.Recording.Frames
	}
	return int64(f.Stream.Len())
}

// Each calls each for every frame in f.Part, in order.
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

// Times returns the timestamp of each frame, so that a modelled loop can use them as its clock.
func (f *File) Times() (*spool.Times, error) {
	times := new(spool.Times)
	err := f.Each(func(r *loopcore.Report) { times.Add(times.Last() + r.Interval) })
	if err == nil && times.Len() == 0 {
		err = fmt.Errorf("%s: has no frames", f.Path)
	}
	return times, err
}

// Warning describes any part of the file that could not be used, or returns "".
func (f *File) Warning() string {
	if f.Recording != nil {
		return f.Recording.Damage
	}
	return f.Capture.Warning()
}

// IsRecording reports whether a file is a loopscope recording. It reads only the first few bytes.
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

// HoldsFrames reports whether path is a recording or a capture, for a command that also accepts a preset. It
// goes by known preset names and file extensions first. Any other file holds frames if it does not load as a
// preset.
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
