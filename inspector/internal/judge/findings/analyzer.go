package findings

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/motion"
	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/judge/sampled"
	"github.com/loopscope/loopscope/inspector/internal/judge/zones"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

const (
	// defaultPartLength, in frames, bounds the memory. A longer stretch is read in parts.
	// Even at 1000 fps the first part outlasts the 20 s that make the full recoveryMS.
	defaultPartLength = 1 << 15
	// maxParams is as many parameters as the protocol allows a game.
	maxParams = 256

	// A game is starting up until it has played for startUpMS. No frame counts for
	// more than longestPlayedMS of that, or one stall would end it.
	startUpMS       = 500
	longestPlayedMS = 34
	// A capture starts in the middle of play. Only its first rows are in doubt, as the tool gets going.
	startUpRows = 5
)

// Analyzer takes frames one at a time, and judges each stretch in which no
// setting changed. The zero value is ready.
type Analyzer struct {
	// Settings are the loop's, if they are known and its reports carry none.
	Settings *loopcore.Settings
	// DisplayHz is the rate of the chances to draw, if they came from a file.
	DisplayHz float64
	// Start is the time of the first frame, if it is from the middle of a file.
	Start time.Duration

	partLength int // It replaces defaultPartLength, and is a multiple of blockLength.
	keepStalls bool
	kindsOnly  bool // Nobody reads the evidence, so no totals are counted for it.
	isTrial    bool // The frames are a model's, so no fix will be tried on them.

	follower    recording.Player
	params      map[string]float64
	open        *stretch
	lastWatches []loopcore.Watch // These ended the stretch before the open one.
	added       int64
	elapsed     time.Duration
	startUpLeft float64 // It is in ms.
	zones       zones.Table
	longest     *stretch
	longFrames  LongFrames

	heaviest [kindCount]*Finding
	totals   totals
	stalls   []int64 // These are the indexes of the late frames, if keepStalls is set.
}

// totals is what the evidence counts over all the stretches of a run.
type totals struct {
	stalls         []stall
	unlistedStalls int
	excused        [modeChange + 1][]Stall
	allocators     []stacks.Allocator // These are the last that a frame told of.

	droppingFrames    int
	lostMS, elapsedMS float64

	shots, tunnelled                     float64
	presses, pressesLost, pressesDoubled float64
	clockErrorMS, gameMS                 float64
}

// Add takes the next frame.
func (a *Analyzer) Add(r *loopcore.Report) {
	const breaks = loopcore.Changed | loopcore.Restarted | loopcore.Gap
	if r.Flags&breaks != 0 {
		a.closeStretch()
	}
	if len(r.Events) > 0 {
		a.followSettings(r)
	}
	if a.open == nil {
		a.open = a.newStretch(r)
	}
	a.zones.Add(r)
	if grown, ok := a.zones.Grown(); ok {
		a.open.grown[int32(a.open.frames)] = grown
	}
	if len(r.Stacks) > 0 {
		a.readStacks(r)
	}
	a.open.add(r, a.isStartingUp(r))
	a.added++
	a.elapsed += r.Interval
}

func (a *Analyzer) readStacks(r *loopcore.Report) {
	profile, ok := stacks.Decode(r.Stacks)
	if !ok {
		return
	}
	a.open.lost[int32(a.open.frames)] = sampled.LostIn(profile)
	if len(profile.Allocators) > 0 {
		a.totals.allocators = profile.Allocators
	}
}

// EachZone hands over the zones of the last frame that was added, with their ms in it.
func (a *Analyzer) EachZone(each func(path string, ms float64)) { a.zones.EachInFrame(each) }

// LastSettings returns those of the last frames, as far as they are known. Call it before Findings.
func (a *Analyzer) LastSettings() loopcore.Patch {
	s := a.open
	if s == nil || s.captured() {
		return nil
	}
	patch := loopcore.Patch{}
	if s.settingsKnown {
		patch = s.settings.Patch()
	} else {
		patch["fps"] = readable.Number(s.last.FPS)
		patch["slow"] = readable.Number(s.slow)
	}
	if !s.settingsKnown && s.step > 0 && !s.followsFrames() {
		patch["step"] = readable.Rounded(s.step*1000, 2) + "ms"
	}
	for name, value := range a.params {
		patch[loopcore.ParamPrefix+name] = readable.Number(value)
	}
	return patch
}

// Zones lists what each zone cost, the one with the most own time first.
func (a *Analyzer) Zones() []zones.Cost { return a.zones.Costs() }

func (a *Analyzer) isStartingUp(r *loopcore.Report) bool {
	if a.open.captured() {
		return r.Index <= startUpRows
	}
	// A model has nothing to load.
	isModelled := a.open.settingsKnown && a.open.settings.Clock == loopcore.Modelled
	if r.Flags&loopcore.Restarted != 0 && !isModelled {
		a.startUpLeft = startUpMS
	}
	if motion.IsLoading(r) {
		return true
	}
	isStartingUp := a.startUpLeft > 0
	a.startUpLeft -= min(readable.MS(r.Interval), longestPlayedMS)
	return isStartingUp
}

func (a *Analyzer) followSettings(r *loopcore.Report) {
	_ = a.follower.Play(r) // With no game to run, it cannot fail.
	for _, e := range r.Events {
		if e.Kind == loopcore.EventParam && len(a.params) < maxParams {
			if a.params == nil {
				a.params = map[string]float64{}
			}
			a.params[e.Name] = e.Value
		}
	}
}

func (a *Analyzer) newStretch(r *loopcore.Report) *stretch {
	s := &stretch{
		longFrames: &a.longFrames,
		position:   a.added,
		startS:     (a.Start + a.elapsed).Seconds(),
		grown:      map[int32]zones.Growth{},
		lost:       map[int32]*sampled.Lost{},
		first:      r.Frame,
		slow:       1,
		displayHz:  a.DisplayHz,
		params:     maps.Clone(a.params),
		partLength: cmp.Or(a.partLength, defaultPartLength),
		keepStalls: a.keepStalls,
		isTrial:    a.isTrial,
	}
	s.settings, s.settingsKnown = a.follower.Settings()
	if a.Settings != nil {
		s.settings = *a.Settings
		s.settingsKnown = true
	}
	if r.Flags&loopcore.Restarted == 0 {
		s.startWatches = startingWatches(a.lastWatches, r.Watches)
		s.watches = slices.Clone(s.startWatches)
	}
	return s
}

// closeStretch judges the open stretch, if there is one.
func (a *Analyzer) closeStretch() {
	s := a.open
	if s == nil {
		return
	}
	a.open = nil
	a.lastWatches = s.watches
	// A picture may stay until the capture ends.
	if s.skipped.neverShown >= unseenRun {
		s.window = append(s.window, s.skipped)
	}
	s.readUpTo(len(s.window))
	s.settleStalls()
	a.stalls = append(a.stalls, s.lateIndexes...)
	if a.longest == nil || s.frames > a.longest.frames {
		a.longest = s
	}

	known := s.facts()
	var explained [kindCount]bool
	for k := range kindCount {
		r := &rules[k]
		if explained[k] || known&r.needs != r.needs {
			continue
		}
		if r.count != nil && !a.kindsOnly {
			r.count(s, &a.totals)
		}
		f := r.detect(s)
		if f == nil {
			continue
		}
		for _, symptom := range r.symptoms {
			explained[symptom] = true
		}
		f.complete(k, s)
		if a.heaviest[k] == nil || f.weight > a.heaviest[k].weight {
			a.heaviest[k] = f
		}
	}
	s.stalls = nil // The totals have those that are still needed.
}

// complete fills in what a rule leaves out. A rule counts From and To from the start of its stretch.
func (f *Finding) complete(k kind, s *stretch) {
	r := &rules[k]
	f.kind = k
	f.stretch = s
	f.ID = r.id
	f.Lesson = LessonFor(r.id)
	f.IsStall = r.isStall
	f.OnlyPlayerSees = r.onlyPlayerSees
	f.Advice = cmp.Or(f.Advice, r.advice)
	if r.onlyPlayerSees && s.lacksBlendedFlag() {
		f.Advice = missingFlagAdvice + f.Advice
	}

	f.First = s.first.Index + f.From
	f.Last = s.first.Index + f.To
	f.Title = cmp.Or(f.Title, r.title)
	if r.where != nil {
		f.Title += r.where(s, f)
	}
	f.From += s.position
	f.To += s.position
	f.Focus = f.To
}

// Findings ends the run, and lists its problems, the worst first. It tries no fix.
func (a *Analyzer) Findings() []Finding {
	a.closeStretch()
	found := []Finding{}
	for _, f := range a.heaviest {
		if f == nil {
			continue
		}
		if a.kindsOnly {
			found = append(found, *f)
			continue
		}
		if f.describe != nil {
			f.Evidence = f.describe(&a.totals)
		}
		if f.split != nil {
			found = append(found, f.split(*f, &a.totals)...)
		} else {
			found = append(found, *f)
		}
	}
	tellTitlesApart(found)
	return found
}
