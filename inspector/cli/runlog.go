package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// runLog saves each run of an attached game as a recording, all in one temporary file. A game can rewind at any time,
// which discards frames, so the figures are computed only at the end. They then match the figures of a recording made
// by the game.
type runLog struct {
	files  toFiles
	spool  *os.File
	writer *recording.Writer
	runs   []loggedRun
	err    error
}

type loggedRun struct {
	game     string
	from, to int64 // These are offsets in the spool.
	cutOff   bool
}

func newRunLog() (*runLog, error) {
	spool, err := os.CreateTemp("", "loopscope-")
	if err != nil {
		return nil, fmt.Errorf("cannot keep the game's frames: %w", err)
	}
	// Unlink the file now, so that it disappears even after kill -9. On Windows this fails, and remove deletes the file
	// later.
	_ = os.Remove(spool.Name())
	return &runLog{spool: spool}, nil
}

func (l *runLog) remove() {
	l.spool.Close()
	_ = os.Remove(l.spool.Name())
}

// StartRun implements source.Observer.
func (l *runLog) StartRun(game string) {
	l.files.StartRun(game)
	l.runs = append(l.runs, loggedRun{game: game, from: l.endRun()})
	l.writer = recording.NewWriter(l.spool, game)
}

// Add implements source.Observer.
func (l *runLog) Add(r *loopcore.Report) {
	l.files.Add(r)
	kept := *r
	// No figure needs these, and they are large.
	kept.State = nil
	kept.Picture = nil
	l.writer.Add(&kept)
}

// CutOff implements source.Observer.
func (l *runLog) CutOff() { l.runs[len(l.runs)-1].cutOff = true }

// endRun finishes the last run's recording, if there is one, and returns the file offset at which it ends.
func (l *runLog) endRun() (offset int64) {
	if l.writer == nil {
		return 0
	}
	l.note(l.writer.Close())
	offset, err := l.spool.Seek(0, io.SeekCurrent)
	l.note(err)
	l.runs[len(l.runs)-1].to = offset
	return offset
}

func (l *runLog) note(err error) {
	if err != nil && l.err == nil {
		l.err = fmt.Errorf("not all of the game's frames could be kept and judged: %w", err)
	}
}

// results judges each run that has a frame. Call it when no game is connected.
func (l *runLog) results(ctx context.Context) ([]result, error) {
	l.endRun()
	var results []result
	for i, run := range l.runs {
		r, err := l.judge(ctx, run)
		l.note(err)
		if r.Frames == 0 {
			continue
		}
		r.heading = "Attached to " + readable.Line(run.game)
		if len(l.runs) > 1 {
			r.heading += fmt.Sprintf(": run %d of %d", i+1, len(l.runs))
		}
		results = append(results, r)
	}
	return results, l.err
}

func (l *runLog) judge(ctx context.Context, run loggedRun) (result, error) {
	rec, err := recording.Read(io.NewSectionReader(l.spool, run.from, run.to-run.from))
	if err != nil {
		return result{}, err
	}
	var frames summary.Tally
	err = rec.Each(func(r *loopcore.Report) error {
		frames.Add(r)
		return nil
	})
	r := result{Summary: frames.Summary(ctx, findings.Subject{})}
	r.Application = run.game
	if run.cutOff {
		r.Warning = source.CutOffWarning
		r.footer = "Warning: " + r.Warning + "."
	}
	return r, err
}
