package diff

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/captures"
	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/loopcore"
)

const (
	// mostBlocks limits the memory for a run. When a run reaches it, neighbouring blocks are joined in pairs.
	mostBlocks = 128
	// startUpFrames covers the start-up, which is half a second, at up to 2,000 fps.
	startUpFrames = 1 << 10
)

// series holds the count, the sum and a histogram of some frame times, in ms.
type series struct {
	frames, ms float64
	times      histogram
}

func (s *series) add(ms float64) {
	s.frames++
	s.ms += ms
	s.times.add(ms)
}

func (s *series) join(other *series) {
	s.frames += other.frames
	s.ms += other.ms
	s.times.join(other.times)
}

// block holds the totals of some consecutive frames. Times are in ms.
type block struct {
	first int64 // This is the position of its first frame in the run, from 0.
	series
	// shown has the display times, except those at a change of present mode.
	shown series
	// pictures and wholeMS include the start-up and changes of present mode, so that their ratio matches a report's displayed
	// rate.
	pictures, wholeMS float64

	judderMS, judderFrames float64
	lostMS                 float64
	// Stalls that come on a timer are counted apart from random stalls, because their count varies far less between runs.
	chanceStalls, timedStalls float64
	zoneMS                    map[string]float64
}

func (b *block) join(other *block) {
	b.series.join(&other.series)
	b.shown.join(&other.shown)
	b.pictures += other.pictures
	b.wholeMS += other.wholeMS
	b.judderMS += other.judderMS
	b.judderFrames += other.judderFrames
	b.lostMS += other.lostMS
	b.chanceStalls += other.chanceStalls
	b.timedStalls += other.timedStalls
	for path, ms := range other.zoneMS {
		b.addZone(path, ms)
	}
}

func (b *block) addZone(path string, ms float64) {
	if b.zoneMS == nil {
		b.zoneMS = map[string]float64{}
	}
	b.zoneMS[path] += ms
}

// joinBlocks joins neighbouring blocks into count blocks of about equal length.
func joinBlocks(blocks []block, count int) []block {
	groups := make([]block, count)
	for i := range slices.Backward(blocks) {
		group := &groups[i*count/len(blocks)]
		group.join(&blocks[i])
		group.first = blocks[i].first
	}
	return groups
}

// Run is what a comparison keeps of one file.
type Run struct {
	Path string
	summary.Summary
	settings loopcore.Patch
	// isProbed is set if the run's zones were made by the probe, and not by the game's own code.
	isProbed bool
	timers   float64 // This is how many of its findings have stalls at a regular interval.
	blocks   []block
}

// reader builds a Run from frames. The zero value is ready to use.
type reader struct {
	summary.Tally
	run         Run
	blockFrames int64
	added       int64
	// held keeps each of the first frames in a block of its own. finish adds them to the run, except the late frames of the
	// start-up.
	held []block
	last loopcore.Frame
}

// Add takes the next frame.
func (r *reader) Add(f *loopcore.Report) {
	r.Tally.Add(f)
	metrics := captures.MetricsOf(f)
	b := r.openBlock()
	b.wholeMS += readable.MS(f.Interval)
	b.pictures += float64(metrics.Generated)
	if metrics.ShownMS != 0 {
		b.pictures++
	}
	if r.added < startUpFrames {
		r.held = append(r.held, block{first: r.added})
		b = &r.held[r.added]
	}
	r.added++
	r.Analyzer.EachZone(b.addZone)
	if _, fromDrawing := motion.MovesIn(f); fromDrawing {
		r.run.isProbed = true
	}
	// A game that sends only timestamps has no frame time for its first frame.
	isUntimed := f.Interval == 0 && f.Flags&loopcore.Restarted != 0 && f.Flags&loopcore.OwnLoop != 0
	if !isUntimed {
		b.add(readable.MS(f.Interval))
		b.lostMS += r.lostMSIn(&f.Frame)
	}
	if metrics.ShownMS > 0 && !metrics.IsModeChange {
		b.shown.add(metrics.ShownMS)
	}
	isCaptured := f.Flags&loopcore.Captured != 0
	if !math.IsNaN(metrics.ErrorMS) || !isCaptured && f.Index > 1 && stats.HasJudder(f) {
		b.judderMS += math.Abs(readable.MS(f.Judder))
		b.judderFrames++
	}
	r.last = f.Frame
}

// lostMSIn returns the time that a frame dropped. A game with its own loop may not report dropped time. For such a game, it
// returns how far game time fell behind real time in this frame.
func (r *reader) lostMSIn(f *loopcore.Frame) float64 {
	const breaks = loopcore.Restarted | loopcore.Rewound | loopcore.Gap
	if f.Flags&loopcore.OwnLoop == 0 || f.Flags&breaks != 0 || r.added == 1 || f.Game == 0 && f.Step == 0 {
		return readable.MS(f.Dropped)
	}
	return readable.MS(f.Interval) - readable.MS(f.Game-r.last.Game)*f.Slow
}

func (r *reader) openBlock() *block {
	blocks := r.run.blocks
	if len(blocks) > 0 && r.added-blocks[len(blocks)-1].first < max(r.blockFrames, 1) {
		return &blocks[len(blocks)-1]
	}
	if len(blocks) == mostBlocks {
		blocks = joinBlocks(blocks, mostBlocks/2)
		r.blockFrames = 2 * max(r.blockFrames, 1)
	}
	blocks = append(blocks, block{first: r.added})
	r.run.blocks = blocks
	return &blocks[len(blocks)-1]
}

// finish completes the Run. summarise must return the summary of the frames that were added.
func (r *reader) finish(path string, summarise func() summary.Summary) *Run {
	run := &r.run
	run.Path = path
	run.settings = r.Analyzer.LastSettings()
	run.Summary = summarise()
	for i, b := range r.held {
		// In a loop's frames, the slow work is in one frame, but the long interval is recorded in the next frame.
		isStartUp := slices.ContainsFunc(run.StartUp, func(s findings.Stall) bool {
			return s.Position == b.first || s.Position+1 == b.first && run.LoopFigures != nil
		})
		if !isStartUp {
			run.blockAt(b.first).join(&r.held[i])
		}
	}
	for _, f := range run.Findings {
		if f.PeriodS > 0 {
			run.timers++
		}
		for _, stall := range f.Stalls {
			if f.PeriodS > 0 {
				run.blockAt(stall.Position).timedStalls++
			} else {
				run.blockAt(stall.Position).chanceStalls++
			}
		}
	}
	// A block is empty if all its frames were start-up frames. Its other totals move to the next block.
	for i := 1; i < len(run.blocks); i++ {
		if run.blocks[i-1].frames == 0 {
			run.blocks[i].join(&run.blocks[i-1])
		}
	}
	run.blocks = slices.DeleteFunc(run.blocks, func(b block) bool { return b.frames == 0 })
	return run
}

func (r *Run) blockAt(position int64) *block {
	later := sort.Search(len(r.blocks), func(i int) bool { return r.blocks[i].first > position })
	return &r.blocks[later-1]
}

// Read makes a Run from the part of a file that f.Part selects.
func Read(ctx context.Context, f *framefile.File) (*Run, error) {
	var r reader
	r.Analyzer.Start = f.Part.From
	if err := f.Each(r.Add); err != nil {
		return nil, err
	}
	return r.finish(f.Path, func() summary.Summary { return r.OfFile(ctx, f) }), nil
}
