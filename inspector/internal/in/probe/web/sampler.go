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
	// profileWait is the timeout for a profile. It is far longer than a profile takes to arrive, and shorter than
	// the window's wait for a frame.
	profileWait = time.Second
	// devToolsInterval is how often we check whether DevTools is open. DevTools gets only one or two profiles
	// before we notice.
	devToolsInterval = 500 * time.Millisecond
	// keptMS is how long profiles are kept. Even on a slow page, it reaches back to the normal frames before a
	// series of stalls.
	keptMS = 10_000
)

// sampler attaches stack traces to the late frames of a live page. script/profiler.js keeps the browser's profiler
// running, and says which frames were late. The sampler gets the profiles over the DevTools protocol, and
// profile.go cuts them into frames.
type sampler struct {
	runNamer    func() *namer
	allocations allocationSampler
	arrived     chan struct{} // Signals that another profile has arrived.

	// Only the goroutine that receives the browser's events uses this.
	lookedForDevTools time.Time

	mu       sync.Mutex
	profiles []pageProfile // The current document's profiles, oldest first.

	// Only the goroutine that receives the page's messages uses these.
	pending map[int64]stacks.Profile
	stopsAt int64
	// isSilent is set after a profile has timed out. We then stop waiting for profiles, so that frames are not
	// delayed more and more.
	isSilent bool
}

// pageProfile has the samples of about a second.
type pageProfile struct {
	title        string
	fromMS, toMS float64 // These are on the page's own clock.
	*profiler.Profile
}

// lateFrames is the "late" message from script/profiler.js.
type lateFrames struct {
	Frames []lateFrame `json:"frames"`
	// Profile is the title of the profile in which these frames end.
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

// startSampling enables the browser's profiler. Call it before the page loads.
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
				l.stopSamplingIfDevToolsOpen()
			}
		}
	})
	l.sampler = s
	l.link.SampleWith(s)
	return nil
}

// stopSamplingIfDevToolsOpen stops sampling until the next page load, if the user has opened DevTools. DevTools would log
// each of our profiles, and switch to it.
func (l *Live) stopSamplingIfDevToolsOpen() {
	if l.browser.options.Headless || time.Since(l.sampler.lookedForDevTools) < devToolsInterval {
		return
	}
	l.sampler.lookedForDevTools = time.Now()
	open, _ := chromedp.CallBrowser(l.browser.ctx, target.GetTargets, target.GetTargetsParams{}) // On an error, the list is empty.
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
		return // Not one of ours: the page made this profile itself.
	}
	fillInAddresses(profile)
	s.mu.Lock()
	defer s.mu.Unlock()
	// Drop old profiles. Also drop profiles that start later than this one: they are from the previous document,
	// whose clock was further on.
	s.profiles = slices.DeleteFunc(s.profiles, func(p pageProfile) bool { return p.fromMS >= fromMS || p.toMS < fromMS-keptMS })
	s.profiles = append(s.profiles, pageProfile{title, fromMS, fromMS + (profile.EndTime-profile.StartTime)/1000, profile})
	select {
	case s.arrived <- struct{}{}:
	default:
	}
}

// profilesUntil waits for the profile with a title, and returns it with the earlier ones. It returns nil on a
// timeout.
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
