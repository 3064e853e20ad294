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
	// mostBlocks bounds a run's memory. When it is reached, neighbours are joined.
	mostBlocks = 128
	// heldFrames covers the start-up, which is half a second, at up to 2,000 fps.
	heldFrames = 1 << 10
)

// series sums up some frame times, in ms.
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

// block sums up frames in a row. Times are in ms.
type block struct {
	first int64 // So many of the run's frames came before it.
	series
	// shown has the waits for a picture, apart from those at a change of present mode.
	shown series
	// These two leave nothing out, so that they give a report's displayed rate.
	pictures, wholeMS float64

	judderMS, judderFrames float64
	lostMS                 float64
	// Stalls on a timer are kept apart, as their count is no matter of chance.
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

// regrouped joins blocks into so many of about equal length.
func regrouped(blocks []block, count int) []block {
	groups := make([]block, count)
	for i := range slices.Backward(blocks) {
		group := &groups[i*count/len(blocks)]
		group.join(&blocks[i])
		group.first = blocks[i].first
	}
	return groups
}

// Run is one file, as a comparison needs it.
type Run struct {
	Path string
	summary.Summary
	settings loopcore.Patch
	// isProbed is set if its zones are those of our probe, and not the game's own.
	isProbed bool
	timers   float64 // So many groups of its stalls keep a period.
	blocks   []block
}

// reader takes a run's frames. The zero value is ready.
type reader struct {
	summary.Tally
	run         Run
	blockFrames int64
	added       int64
	// held has a block for each of the first frames, until it is known which were late in the start-up.
	held []block
	last loopcore.Frame
}

// Add takes the next frame.
func (r *reader) Add(f *loopcore.Report) {
	r.Tally.Add(f)
	told := captures.ToldIn(f)
	b := r.openBlock()
	b.wholeMS += readable.MS(f.Interval)
	b.pictures += float64(told.Generated)
	if told.ShownMS != 0 {
		b.pictures++
	}
	if r.added < heldFrames {
		r.held = append(r.held, block{first: r.added})
		b = &r.held[r.added]
	}
	r.added++
	r.Analyzer.EachZone(b.addZone)
	if _, fromDrawing := motion.MovesIn(f); fromDrawing {
		r.run.isProbed = true
	}
	// A game that sends only its clock has no time for its first frame.
	isUntimed := f.Interval == 0 && f.Flags&loopcore.Restarted != 0 && f.Flags&loopcore.OwnLoop != 0
	if !isUntimed {
		b.add(readable.MS(f.Interval))
		b.lostMS += r.lostIn(&f.Frame)
	}
	if told.ShownMS > 0 && !told.IsModeChange {
		b.shown.add(told.ShownMS)
	}
	isCaptured := f.Flags&loopcore.Captured != 0
	if !math.IsNaN(told.ErrorMS) || !isCaptured && f.Index > 1 && stats.HasJudder(f) {
		b.judderMS += math.Abs(readable.MS(f.Judder))
		b.judderFrames++
	}
	r.last = f.Frame
}

// lostIn is what a frame dropped. A game with its own loop may not say, so it is also how far that fell behind.
func (r *reader) lostIn(f *loopcore.Frame) float64 {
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
		blocks = regrouped(blocks, mostBlocks/2)
		r.blockFrames = 2 * max(r.blockFrames, 1)
	}
	blocks = append(blocks, block{first: r.added})
	r.run.blocks = blocks
	return &blocks[len(blocks)-1]
}

// finish takes the summary of the frames that were added.
func (r *reader) finish(path string, summarise func() summary.Summary) *Run {
	run := &r.run
	run.Path = path
	run.settings = r.Analyzer.LastSettings()
	run.Summary = summarise()
	for i, b := range r.held {
		// A loop's stall has its work in one frame, and its time in the next.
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
	// A block that held only start-up joins the next.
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

// Read takes the frames of a file's part.
func Read(ctx context.Context, f *framefile.File) (*Run, error) {
	var r reader
	r.Analyzer.Start = f.Part.From
	if err := f.Each(r.Add); err != nil {
		return nil, err
	}
	return r.finish(f.Path, func() summary.Summary { return r.OfFile(ctx, f) }), nil
}
