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
	// defaultPartLength is how many frames are analysed at a time. A longer stretch is read in parts, to limit memory
	// use. Even at 1000 fps the first part lasts over 20 s, which is the run length from which the full recoveryMS
	// applies.
	defaultPartLength = 1 << 15
	// maxParams is the largest number of parameters that the protocol allows a game.
	maxParams = 256

	// A game counts as starting up for its first startUpMS of play. Each frame adds at most longestPlayedMS to that
	// time. Otherwise one long loading frame would end start-up early.
	startUpMS       = 500
	longestPlayedMS = 34
	// A capture starts in the middle of play, so only its first startUpRows count as start-up. Those rows can be late
	// because the capture tool itself is starting.
	startUpRows = 5
)

// Analyzer takes frames one at a time, and looks for findings in them. It handles a run of any length in bounded
// memory. The zero value is ready to use.
//
// The run is split into stretches, and each stretch is judged separately. A gap, a restart or a change of settings
// starts a new stretch. Each kind of finding except hitch is reported once, and points at the stretch where it is
// worst. Rates and patterns in the evidence, such as a beat's period, come from that stretch. Counts and totals cover
// the whole run: late frames, dropped time, shots, presses and clock error. They leave out the stretches in which
// another finding hides this one as a symptom.
type Analyzer struct {
	// Settings are the loop's settings. Set them if they are known and the frames' reports do not include them.
	Settings *loopcore.Settings
	// DisplayHz is the refresh rate, for a run whose frame times come from a file.
	DisplayHz float64
	// Start is the time of the first frame, for a run that starts in the middle of a file.
	Start time.Duration

	partLength int // If set, it replaces defaultPartLength. It must be a multiple of blockLength.
	keepStalls bool
	kindsOnly  bool // Only the kinds of finding are wanted, so the totals for the evidence are skipped.
	isTrial    bool // The frames come from a model, so no fix will be tried on them.

	follower    recording.Player
	params      map[string]float64
	open        *stretch
	lastWatches []loopcore.Watch // These are the watches at the end of the previous stretch.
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

// totals holds the counts that the evidence quotes. They cover all the stretches of a run.
type totals struct {
	stalls         []stall
	unlistedStalls int
	excused        [modeChange + 1][]Stall
	allocators     []stacks.Allocator // These come from the latest frame that reported any.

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

// EachZone calls each for every zone in the last frame that was added, with the zone's time in that frame.
func (a *Analyzer) EachZone(each func(path string, ms float64)) { a.zones.EachInFrame(each) }

// LastSettings returns the settings of the last frames, as far as they are known. Call it before Findings.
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
	if !s.settingsKnown && s.step > 0 && !s.hasVariableStep() {
		patch["step"] = readable.Rounded(s.step*1000, 2) + "ms"
	}
	for name, value := range a.params {
		patch[loopcore.ParamPrefix+name] = readable.Number(value)
	}
	return patch
}

// Zones lists each zone's cost, sorted by own time with the largest first.
func (a *Analyzer) Zones() []zones.Cost { return a.zones.Costs() }

// isStartingUp reports whether a frame belongs to start-up. A late frame there goes into a note, not a finding.
func (a *Analyzer) isStartingUp(r *loopcore.Report) bool {
	if a.open.captured() {
		return r.Index <= startUpRows
	}
	// A modelled run loads nothing, so it has no start-up.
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
	// If the last presents were never shown, the screen was frozen until the capture ended. Count that as a frame.
	if s.skipped.neverShown >= frozenPresents {
		s.window = append(s.window, s.skipped)
	}
	s.readUpTo(len(s.window))
	s.removePatternStalls()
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
	s.stalls = nil // The stalls that are still needed have been copied to the totals.
}

// complete fills in the fields that a rule's detect function leaves out. That function counts From and To from the
// start of the stretch, so complete also converts them to positions in the whole run.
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
	if f.Title == "" && r.where != nil {
		f.Title = r.title + r.where(s, f)
	}
	f.Title = cmp.Or(f.Title, r.title)
	f.From += s.position
	f.To += s.position
	f.Focus = f.To
}

// Findings ends the run, and lists its problems with the worst first. It does not try any fix; see Prove.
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
	makeTitlesUnique(found)
	return found
}
