package web

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/profiler"
	"github.com/chromedp/cdproto/runtime"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file turns the browser's profiles into a frame's samples.

// longestGapMS is the most time that one sample stands for. The profiler samples a thread that waits too,
// so a longer gap means that the page's process got no CPU.
const longestGapMS = 3 * sampleIntervalMS

var (
	// The profiler gives these no stack.
	activityOfState = map[string]stacks.Activity{
		"(garbage collector)": {Spent: stacks.Garbage},
		"(program)":           {Spent: stacks.Browser},
		"(idle)":              {Spent: stacks.Waiting, Detail: stacks.Idle},
	}
	// These are functions of the browser's own.
	activityOfCall = []struct {
		names *regexp.Regexp
		stacks.Activity
	}{
		{regexp.MustCompile(`^(compileShader|linkProgram|validateProgram|get(Shader|Program)(Parameter|InfoLog)|get(Uniform|Attrib)Location|getActive(Uniform|Attrib)|createShaderModule|create(Render|Compute)Pipeline)$`),
			stacks.Activity{Spent: stacks.Shader}},
		{regexp.MustCompile(`^((tex|compressedTex)(Sub)?Image[23]D|texStorage[23]D|generateMipmap|writeTexture|copyExternalImageToTexture)$`),
			stacks.Activity{Spent: stacks.Shader, Detail: stacks.Texture}},
		{regexp.MustCompile(`^(setItem|getItem|removeItem|[gs]et cookie)$`), stacks.Activity{Spent: stacks.File}},
		{regexp.MustCompile(`^(readPixels|finish|getError|getBufferSubData|clientWaitSync|checkFramebufferStatus)$`),
			stacks.Activity{Spent: stacks.Waiting, Detail: stacks.Driver}},
		{regexp.MustCompile(`^(alert|confirm|prompt|print)$`), stacks.Activity{Spent: stacks.Waiting, Detail: stacks.Dialog}},
	}
)

// timedSample covers the time from the sample before it.
type timedSample struct {
	span
	stacks.Sample
}

// profileReader has the samples of some profiles, in order. It names a stack only if a frame needs it.
type profileReader struct {
	profiles []pageProfile
	read     map[string][]timedSample // It has a profile's samples by its title.
	names    functionNamer
}

func newProfileReader(profiles []pageProfile, find placeFinder) *profileReader {
	return &profileReader{profiles: profiles, read: map[string][]timedSample{}, names: functionNamer{find, map[runtime.CallFrame]stacks.Function{}}}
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
	// A node comes before its children.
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
	// A page that gets the CPU back may end its profile before the next sample.
	if p.toMS-now > longestGapMS {
		samples = append(samples, timedSample{span{now, p.toMS}, descheduled})
	}
	placeCollections(samples)
	return samples
}

// fillInAddresses mends the functions that the profiler has given a script, but not that script's address.
func fillInAddresses(p *profiler.Profile) {
	addresses := map[cdp.ScriptID]string{}
	for _, node := range p.Nodes {
		addresses[node.CallFrame.ScriptID] = cmp.Or(addresses[node.CallFrame.ScriptID], node.CallFrame.URL)
	}
	for _, node := range p.Nodes {
		if !isBrowsers(node.CallFrame) {
			node.CallFrame.URL = addresses[node.CallFrame.ScriptID]
		}
	}
}

// placeCollections gives a collection the functions that were running both before and after it.
func placeCollections(samples []timedSample) {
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

// blameShader is for a frame just after a program was linked. The GPU's process compiles that,
// and the page then waits for it outside its scripts.
func (r *profileReader) blameShader(samples []timedSample, link *shaderLink) {
	stack := r.names.stackOfCalls(link.Calls)
	// A call has the line that it is on, and a sample the line that defines the function.
	for _, s := range samples {
		for _, sampled := range s.Stack {
			if i := slices.IndexFunc(stack, func(f stacks.Function) bool { return f.Name == sampled.Name && f.File == sampled.File }); i >= 0 {
				stack[i] = sampled
			}
		}
	}
	// An engine writes a shader's source, and reads its uniforms, within about this many calls of linking it.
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

// functionNamer leads the profiler's functions to their sources.
type functionNamer struct {
	find  placeFinder
	known map[runtime.CallFrame]stacks.Function
}

func (n functionNamer) sampleOf(calls []*runtime.CallFrame) stacks.Sample {
	if len(calls) == 0 {
		return stacks.Sample{}
	}
	innermost := calls[len(calls)-1]
	if activity, ok := activityOfState[innermost.FunctionName]; ok && innermost.URL == "" {
		return stacks.Sample{Activity: activity}
	}
	sample := stacks.Sample{Activity: stacks.Activity{Spent: stacks.Computing}, Stack: n.stackOf(calls)}
	for _, known := range activityOfCall {
		if isBrowsers(innermost) && known.names.MatchString(innermost.FunctionName) {
			sample.Activity = known.Activity
		}
	}
	isWait := func(call *runtime.CallFrame) bool { return isProbes(call) && call.FunctionName == "waitForRequest" }
	if wait := slices.IndexFunc(calls, isWait); wait >= 0 {
		sample.Activity = stacks.Activity{Spent: stacks.Waiting, Detail: stacks.Request}
		sample.Stack = append(n.stackOf(slices.DeleteFunc(slices.Clone(calls[:wait]), isProbes)), stacks.Function{Name: "XMLHttpRequest.send", Owner: stacks.System})
	}
	return sample
}

func isProbes(call *runtime.CallFrame) bool { return strings.Contains(call.URL, scriptName) }

// isBrowsers is false for code that the page has made with eval, which has no address either.
func isBrowsers(call *runtime.CallFrame) bool { return call.URL == "" && call.LineNumber < 0 }

// stackOf leaves out the probe, which runs the page's callbacks, unless the time is its own.
func (n functionNamer) stackOf(calls []*runtime.CallFrame) (stack []stacks.Function) {
	for i, call := range calls {
		switch {
		case !isProbes(call):
			stack = append(stack, n.functionOf(*call))
		case i == len(calls)-1:
			stack = append(stack, stacks.Function{Name: "loopscope's probe", Owner: stacks.System})
		}
	}
	return slices.Compact(stack)
}

func (n functionNamer) functionOf(call runtime.CallFrame) stacks.Function {
	f, ok := n.known[call]
	switch {
	case ok:
		return f
	case isBrowsers(&call):
		f = stacks.Function{Name: cmp.Or(call.FunctionName, anonymous), Owner: stacks.System}
	case call.URL == "":
		f = stacks.Function{Name: cmp.Or(call.FunctionName, anonymous), Owner: stacks.Library}
	default:
		// The profiler counts from 0.
		f = n.functionAt(stackCall{URL: call.URL, Line: int(call.LineNumber) + 1, Column: int(call.ColumnNumber) + 1}, call.FunctionName)
	}
	n.known[call] = f
	return f
}

const anonymous = "(anonymous)"

func (n functionNamer) functionAt(at stackCall, name string) stacks.Function {
	place := n.find.of(at)
	if n.find.isMapped(place) && mayBeMinified(name) {
		name = cmp.Or(place.FunctionHere(), name)
	}
	f := stacks.Function{Name: cmp.Or(name, anonymous), File: place.File.Path, Line: place.Line, Owner: stacks.Author, IsMinified: place.IsMinified()}
	if place.File.IsLibrary {
		f.Owner = stacks.Library
	}
	return f
}

// stackOfCalls takes the nearest call first.
func (n functionNamer) stackOfCalls(calls []stackCall) (stack []stacks.Function) {
	for _, call := range slices.Backward(calls) {
		// The profiler has only the last part of a name such as "Scene.update [as tick]".
		name, _, _ := strings.Cut(call.Caller, " [as ")
		name = strings.TrimSuffix(name[strings.LastIndex(name, ".")+1:], "<anonymous>")
		stack = append(stack, n.functionAt(call, name))
	}
	return stack
}
