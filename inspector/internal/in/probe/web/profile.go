package web

import (
	"cmp"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/profiler"
	"github.com/chromedp/cdproto/runtime"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file turns the browser's profiles into a frame's samples.

// longestGapMS is the most time that one sample can stand for. The profiler also samples a thread that is waiting,
// so a longer gap means that the page's process got no CPU.
const longestGapMS = 3 * sampleIntervalMS

// timedSample is a sample, with the span of time since the previous sample.
type timedSample struct {
	span
	stacks.Sample
}

// profileReader extracts each frame's samples from a list of profiles. It decodes a profile only when a frame needs
// it.
type profileReader struct {
	profiles []pageProfile
	read     map[string][]timedSample // The decoded samples, by the profile's title.
	names    functionNamer
}

func newProfileReader(profiles []pageProfile, find placeFinder) *profileReader {
	return &profileReader{profiles: profiles, read: map[string][]timedSample{}, names: newFunctionNamer(find)}
}

func (r *profileReader) profileOf(f lateFrame) (p stacks.Profile) {
	late := r.within(f.Span)
	if f.Linked != nil {
		r.blameShader(late, f.Linked)
	}
	now := f.Span[0]
	for _, s := range late {
		p.Samples = append(p.Samples, stacks.Sample{MS: s.span[0] - now}, s.Sample)
		now = s.span[1]
	}
	var known float64
	for _, frame := range f.Usual {
		samples := r.within(frame)
		if len(samples) > 0 {
			known++
		}
		for _, s := range samples {
			p.Usual = append(p.Usual, s.Sample)
		}
	}
	for i := range p.Usual {
		p.Usual[i].MS /= known
	}
	return p
}

func (r *profileReader) within(frame span) (samples []timedSample) {
	for _, p := range r.profiles {
		if p.toMS <= frame[0] || p.fromMS >= frame[1] {
			continue
		}
		if r.read[p.title] == nil {
			r.read[p.title] = r.samplesOf(p)
		}
		for _, s := range r.read[p.title] {
			s.span = span{max(s.span[0], frame[0]), min(s.span[1], frame[1])}
			s.MS = s.span[1] - s.span[0]
			if s.MS > 0 {
				samples = append(samples, s)
			}
		}
	}
	return samples
}

func (r *profileReader) samplesOf(p pageProfile) (samples []timedSample) {
	calls := map[int64][]*runtime.CallFrame{}
	// Build each node's stack trace. The list has every node before its children.
	for _, node := range p.Nodes {
		if callers, isChild := calls[node.ID]; isChild {
			calls[node.ID] = append(callers, node.CallFrame)
		}
		for _, child := range node.Children {
			calls[child] = slices.Clip(calls[node.ID])
		}
	}
	named := map[int64]stacks.Sample{}
	descheduled := stacks.Sample{Activity: stacks.Activity{Spent: stacks.Descheduled}}
	now := p.fromMS
	for i, node := range p.Samples[:min(len(p.Samples), len(p.TimeDeltas))] {
		if _, ok := named[node]; !ok {
			named[node] = r.names.sampleOf(calls[node])
		}
		from := now
		now += float64(p.TimeDeltas[i]) / 1000
		if now-from > longestGapMS {
			samples = append(samples, timedSample{span{from, now - sampleIntervalMS}, descheduled})
			from = now - sampleIntervalMS
		}
		samples = append(samples, timedSample{span{from, now}, named[node]})
	}
	// A gap can also come at the end, if the page ends its profile as soon as it gets the CPU back.
	if p.toMS-now > longestGapMS {
		samples = append(samples, timedSample{span{now, p.toMS}, descheduled})
	}
	addStacksToCollections(samples)
	return samples
}

// fillInAddresses fills in missing URLs. The profiler sometimes gives a function a script ID but no URL.
func fillInAddresses(p *profiler.Profile) {
	addresses := map[cdp.ScriptID]string{}
	for _, node := range p.Nodes {
		addresses[node.CallFrame.ScriptID] = cmp.Or(addresses[node.CallFrame.ScriptID], node.CallFrame.URL)
	}
	for _, node := range p.Nodes {
		if !isBuiltIn(node.CallFrame) {
			node.CallFrame.URL = addresses[node.CallFrame.ScriptID]
		}
	}
}

// addStacksToCollections gives a stack trace to each garbage collection sample, which the profiler leaves without one. It
// uses the functions that were running both before and after the collection.
func addStacksToCollections(samples []timedSample) {
	var before []stacks.Function
	first := 0
	for i, s := range samples {
		if s.Spent == stacks.Garbage || s.Spent == stacks.Descheduled {
			continue
		}
		shared := 0
		for shared < min(len(before), len(s.Stack)) && before[shared] == s.Stack[shared] {
			shared++
		}
		for between := first; between < i; between++ {
			if samples[between].Spent == stacks.Garbage {
				samples[between].Stack = before[:shared]
			}
		}
		before = s.Stack
		first = i + 1
	}
}

// blameShader marks samples as shader compilation, in a frame just after a WebGL program was linked. The GPU
// process does the compiling, so the profiler shows only that the page waits outside its scripts.
func (r *profileReader) blameShader(samples []timedSample, link *shaderLink) {
	stack := r.names.stackOfCalls(link.Calls)
	// Time in the engine's innermost calls before the link counts as shader work too. An engine builds the shader's
	// source and reads its uniforms within about this many calls of linking.
	const builderDepth = 4
	builders := stack[max(len(stack)-builderDepth, stacks.DeepestOwn(stack)+1):]
	for i, s := range samples {
		if s.Spent == stacks.Computing && slices.ContainsFunc(s.Stack, func(f stacks.Function) bool { return slices.Contains(builders, f) }) {
			samples[i].Activity = stacks.Activity{Spent: stacks.Shader}
		}
		isOutsideScripts := s.Spent == stacks.Browser || s.Detail == stacks.Idle
		if isOutsideScripts && s.span[1] > link.At {
			samples[i].Activity = stacks.Activity{Spent: stacks.Shader}
			samples[i].Stack = stack
		}
	}
}
