package stats

import (
	"github.com/loopscope/loopscope/inspector/internal/base/latency"
	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/loopcore"
)

// LatencyStages is the mean time that an input spends in each stage. QueueMS and DisplayMS are unknown unless the
// display's queue is modelled.
type LatencyStages struct {
	ReadMS    Measure `json:"read_ms"`
	StepMS    Measure `json:"step_ms"`
	BlendMS   Measure `json:"blend_ms"`
	WorkMS    Measure `json:"work_ms"`
	QueueMS   Measure `json:"queue_ms"`
	DisplayMS Measure `json:"display_ms"`
}

// Of returns one stage's time.
func (s *LatencyStages) Of(stage latency.Stage) Measure {
	return [latency.Stages]Measure{s.ReadMS, s.StepMS, s.BlendMS, s.WorkMS, s.QueueMS, s.DisplayMS}[stage]
}

// LatencyTally sums up the input latency and the screen tears of a series of frames. The zero value is ready to use.
type LatencyTally struct {
	meter      latency.Meter
	mean       latency.Mean
	hasDisplay bool
	tears      int64
}

// Add takes the next frame.
func (t *LatencyTally) Add(r *loopcore.Report) {
	if r.Flags&loopcore.OwnLoop != 0 {
		// Latency needs to know which update a frame shows. Measuring a game's drawing does not give that.
		if _, fromDrawing := motion.MovesIn(r); fromDrawing || r.Game == 0 {
			return
		}
	}
	t.meter.Add(&r.Frame, t.mean.Add)
	t.hasDisplay = t.hasDisplay || r.OnScreen != 0
	if r.Tear > 0 {
		t.tears++
	}
}

// Latency returns the mean latency and its stages. If no input would have reached the screen in these frames, the total
// is unknown and stages is nil.
func (t *LatencyTally) Latency() (totalMS Measure, stages *LatencyStages) {
	split, ok := t.mean.Split()
	if !ok {
		return MeasureIf(false, 0), nil
	}
	of := func(stage latency.Stage) Measure {
		return MeasureIf(t.hasDisplay || !stage.IsDisplays(), Thousandths(split[stage]))
	}
	return Measure(Thousandths(split.Total())), &LatencyStages{
		ReadMS: of(latency.Read), StepMS: of(latency.Step), BlendMS: of(latency.Blend),
		WorkMS: of(latency.Work), QueueMS: of(latency.Queue), DisplayMS: of(latency.Display),
	}
}
