package web

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/profiler"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

const (
	// sampleIntervalMS gives the shortest stall five samples. Each sample costs the page some tens of µs.
	sampleIntervalMS = 4
	// profileWait is far longer than a profile takes to come, and shorter than the window waits for a frame.
	profileWait = time.Second
	// devToolsInterval lets DevTools get one or two profiles.
	devToolsInterval = 500 * time.Millisecond
	// keptMS reaches the usual frames before a run of stalls, even on a slow page.
	keptMS = 10_000
)

// sampler gives the late frames of a live page their stacks. script/profiler.js is its other half.
type sampler struct {
	runNamer    func() *namer
	allocations allocationSampler
	arrived     chan struct{} // It has a value once another profile has come.

	// Only the goroutine that hears the browser uses this.
	lookedForDevTools time.Time

	mu       sync.Mutex
	profiles []pageProfile // These are of the present document, in order.

	// Only the goroutine that hears the page uses these.
	pending map[int64]stacks.Profile
	stopsAt int64
	// isSilent is set while profiles do not come, so that the frames do not fall further and further behind.
	isSilent bool
}

// pageProfile has the samples of about a second.
type pageProfile struct {
	title        string
	fromMS, toMS float64 // These are on the page's own clock.
	*profiler.Profile
}

// lateFrames is the page's message.
type lateFrames struct {
	Frames []lateFrame `json:"frames"`
	// Profile is the title of the one that has their ends.
	Profile string `json:"profile"`
	// StopsAt is the last frame before a pause, or 0.
	StopsAt int64 `json:"stopsAt"`
}

type span [2]float64

type lateFrame struct {
	Frame  int64       `json:"frame"`
	Span   span        `json:"span"`
	Usual  []span      `json:"usual"`
	Linked *shaderLink `json:"linked"`
}

type shaderLink struct {
	At    float64     `json:"at"`
	Calls []stackCall `json:"calls"`
}

// startSampling comes before the page loads.
func (l *Live) startSampling(opening context.Context) error {
	tab := l.browser.ctx
	finished := chromedp.Events(tab, profiler.ConsoleProfileFinished)
	if err := call(opening, profiler.Enable, cdp.Empty{}); err != nil {
		return err
	}
	if err := call(opening, profiler.SetSamplingInterval, profiler.SetSamplingIntervalParams{Interval: sampleIntervalMS * 1000}); err != nil {
		return err
	}
	s := &sampler{runNamer: l.runNamer.Load, allocations: allocationSampler{tab: tab}, arrived: make(chan struct{}, 1)}
	l.working.Go(func() {
		for event, err := range finished {
			if err == nil {
				s.keep(event.Title, event.Profile)
				s.allocations.forgetIfOld()
				l.giveWayToDevTools()
			}
		}
	})
	l.sampler = s
	l.link.SampleWith(s)
	return nil
}

// giveWayToDevTools ends the sampling of this load of the page. DevTools would log each profile, and jump to it.
func (l *Live) giveWayToDevTools() {
	if l.browser.options.Headless || time.Since(l.sampler.lookedForDevTools) < devToolsInterval {
		return
	}
	l.sampler.lookedForDevTools = time.Now()
	open, _ := chromedp.CallBrowser(l.browser.ctx, target.GetTargets, target.GetTargetsParams{}) // A browser that has gone has none.
	if !slices.ContainsFunc(open.TargetInfos, func(t *target.Info) bool { return strings.HasPrefix(t.URL, "devtools://") }) {
		return
	}
	if _, err := chromedp.Run(l.browser.ctx, chromedp.Evaluate[chromedp.Void](probeObject+".profiler.stop()")); err == nil {
		l.link.Tell("Stacks are not sampled while DevTools is open. To sample them again, close it and restart the game.")
	}
}

func (s *sampler) keep(title string, profile *profiler.Profile) {
	fromMS, err := strconv.ParseFloat(title, 64)
	if err != nil || profile == nil {
		return // The page has made this one itself.
	}
	fillInAddresses(profile)
	s.mu.Lock()
	defer s.mu.Unlock()
	// A new document's clock starts again.
	s.profiles = slices.DeleteFunc(s.profiles, func(p pageProfile) bool { return p.fromMS >= fromMS || p.toMS < fromMS-keptMS })
	s.profiles = append(s.profiles, pageProfile{title, fromMS, fromMS + (profile.EndTime-profile.StartTime)/1000, profile})
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

// profilesUntil waits for one, and returns it with those before it. It returns nil if that does not come.
func (s *sampler) profilesUntil(title string) []pageProfile {
	timeout := time.After(profileWait)
	if s.isSilent {
		timeout = time.After(0)
	}
	for {
		s.mu.Lock()
		profiles := slices.Clone(s.profiles)
		s.mu.Unlock()
		if slices.ContainsFunc(profiles, func(p pageProfile) bool { return p.title == title }) {
			s.isSilent = false
			return profiles
		}
		select {
		case <-s.arrived:
		case <-timeout:
			s.isSilent = true
			return nil
		}
	}
}

// StartRun implements source.Sampler.
func (s *sampler) StartRun() {
	s.pending = nil
	s.stopsAt = 0
}

// HearOfLateFrames implements source.Sampler.
func (s *sampler) HearOfLateFrames(message []byte) {
	var m lateFrames
	if json.Unmarshal(message, &m) != nil {
		return
	}
	s.stopsAt = m.StopsAt
	profiles := s.profilesUntil(m.Profile)
	s.pending, _ = withPlaces(s.runNamer(), func(find placeFinder) map[int64]stacks.Profile {
		found := map[int64]stacks.Profile{}
		reader := newProfileReader(profiles, find)
		for _, f := range m.Frames {
			found[f.Frame] = reader.profileOf(f)
		}
		return found
	})
}

// StacksOf implements source.Sampler.
func (s *sampler) StacksOf(frame int64) []byte {
	profile := s.pending[frame]
	if frame == s.stopsAt {
		profile.Allocators = s.allocations.take(s.runNamer())
	}
	s.allocations.startIfNeeded(profile)
	if len(profile.Samples) == 0 && len(profile.Allocators) == 0 {
		return nil
	}
	return profile.Encode()
}
