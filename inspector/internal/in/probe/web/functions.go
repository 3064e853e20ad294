package web

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

// This file names the functions in a sampled stack trace, and classifies what the page was doing.

var (
	// The profiler reports these states as if they were functions, with no stack trace.
	activityOfState = map[string]stacks.Activity{
		"(garbage collector)": {Spent: stacks.Garbage},
		"(program)":           {Spent: stacks.Browser},
		"(idle)":              {Spent: stacks.Waiting, Detail: stacks.Idle},
	}
	// These built-in functions of the browser show what kind of work the page was waiting for.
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

// functionNamer finds the source file, line and name of each function that the profiler reports.
type functionNamer struct {
	find  placeFinder
	known map[runtime.CallFrame]stacks.Function
}

func newFunctionNamer(find placeFinder) functionNamer {
	return functionNamer{find, map[runtime.CallFrame]stacks.Function{}}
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
		if isBuiltIn(innermost) && known.names.MatchString(innermost.FunctionName) {
			sample.Activity = known.Activity
		}
	}
	isWait := func(call *runtime.CallFrame) bool { return isProbeCall(call) && call.FunctionName == "waitForRequest" }
	if wait := slices.IndexFunc(calls, isWait); wait >= 0 {
		sample.Activity = stacks.Activity{Spent: stacks.Waiting, Detail: stacks.Request}
		sample.Stack = append(n.stackOf(slices.DeleteFunc(slices.Clone(calls[:wait]), isProbeCall)), stacks.Function{Name: "XMLHttpRequest.send", Owner: stacks.System})
	}
	return sample
}

func isProbeCall(call *runtime.CallFrame) bool { return strings.Contains(call.URL, scriptName) }

// isBuiltIn reports whether a call is to a built-in function of the browser. Code from eval has no URL either, but
// it has a line number.
func isBuiltIn(call *runtime.CallFrame) bool { return call.URL == "" && call.LineNumber < 0 }

// stackOf converts the profiler's calls to a stack trace. The probe runs all of the page's callbacks, so its calls
// are left out, unless the innermost call is the probe's.
func (n functionNamer) stackOf(calls []*runtime.CallFrame) (stack []stacks.Function) {
	for i, call := range calls {
		switch {
		case !isProbeCall(call):
			stack = append(stack, n.functionOf(*call))
		case i == len(calls)-1:
			stack = append(stack, stacks.Probe)
		}
	}
	return slices.Compact(stack)
}

func (n functionNamer) functionOf(call runtime.CallFrame) stacks.Function {
	f, ok := n.known[call]
	switch {
	case ok:
		return f
	case isBuiltIn(&call):
		f = stacks.Function{Name: cmp.Or(call.FunctionName, anonymous), Owner: stacks.System}
	case call.URL == "":
		f = stacks.Function{Name: cmp.Or(call.FunctionName, anonymous), Owner: stacks.Library}
	default:
		// The profiler counts lines and columns from 0.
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

// stackOfCalls is like stackOf, for calls that are listed innermost first.
func (n functionNamer) stackOfCalls(calls []stackCall) (stack []stacks.Function) {
	for i, call := range slices.Backward(calls) {
		f, isSampled := n.sampledFunctionOf(call)
		if !isSampled {
			// The line of the function's definition is not known, so use the line of the call.
			f = n.functionAt(call, lastPartOf(authorsFunction(calls[i:], n.find)))
		}
		stack = append(stack, f)
	}
	return stack
}

// sampledFunctionOf finds the function that contains a call, among those that the profiler has reported. It picks
// the last function with the right name that starts before the call.
func (n functionNamer) sampledFunctionOf(call stackCall) (found stacks.Function, ok bool) {
	at := []int64{int64(call.Line - 1), int64(call.Column - 1)}
	var latest []int64
	for sampled, f := range n.known {
		start := []int64{sampled.LineNumber, sampled.ColumnNumber}
		isNamed := sampled.URL == call.URL && lastPartOf(sampled.FunctionName) == lastPartOf(call.Caller)
		if isNamed && slices.Compare(start, at) <= 0 && slices.Compare(start, latest) > 0 {
			found, latest = f, start
		}
	}
	return found, latest != nil
}

// lastPartOf gives "update" for "Scene.update [as tick]", and "" for a function with no name.
func lastPartOf(name string) string {
	name, _, _ = strings.Cut(name, " [as ")
	return strings.TrimSuffix(name[strings.LastIndex(name, ".")+1:], "<anonymous>")
}
