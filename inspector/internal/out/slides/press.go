package slides

import (
	"github.com/loopscope/loopscope/inspector/internal/base/stats"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
	"github.com/loopscope/loopscope/inspector/internal/out/diagrams"
	"github.com/loopscope/loopscope/loopcore"
)

// The picture uses the same pressFrames frames until a setting changes, so that it holds still. That is enough for a
// mean at common rates. The first pressSettling frames after a change are skipped, because they fill the display's
// queue.
const pressSettling, pressFrames = 12, 48

// press draws the path of one key press in the first lane, from the input to the frame that shows it.
func press(c *loopcore.Canvas, lanes []*source.Lane) {
	lane := lanes[0]
	first, end := framesSoFar(lane)
	from := max(first, lane.Since+pressSettling)
	end = min(end, from+pressFrames)
	var tally stats.LatencyTally
	var report loopcore.Report
	for at := from; at < end; at++ {
		report = lane.History.Report(at)
		tally.Add(&report)
	}
	_, mean := tally.Latency()
	excerpt, ok := diagrams.ExcerptOf(&lane.History, from, end-1)
	if !ok || mean == nil {
		c.AlignedText(c.Width/2, c.Height/2-lineHeight, 0.5, diagrams.NoPressYet, loopcore.Muted)
		return
	}
	diagrams.Press{Excerpt: excerpt, Share: diagrams.UsualShare, Mean: mean}.Draw(c)
}
