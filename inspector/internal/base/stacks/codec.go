package stacks

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

const (
	// mostBytes is the size limit of Report.Stacks.
	mostBytes = 256 << 10
	// MostDepth is the most functions kept per stack. It is enough to reach the author's code from deep inside a
	// driver. A deeper stack loses its outermost functions.
	MostDepth = 96
	// mostNameLength is in characters. It fits a C++ method's name or a long path.
	mostNameLength = 200
	// longestMS limits a decoded profile to a year, so that no sum of its times overflows a time.Duration.
	longestMS = 365 * 24 * 3600 * 1000
	// mostAllocators is the most allocators that a finding names.
	mostAllocators = 3
)

// encoded is a Profile as docs/recordings.md describes it.
type encoded struct {
	Functions  []Function      `json:"functions,omitempty"`
	Samples    []encodedSample `json:"samples,omitempty"`
	Usual      []encodedSample `json:"usual,omitempty"`
	Allocators []Allocator     `json:"allocators,omitempty"`
}

type encodedSample struct {
	MS float64 `json:"ms"`
	Activity
	Stack []int `json:"stack,omitempty"` // These are indexes into Functions.
}

// Encode returns the profile in the format of Report.Stacks. If the result would be too large, samples are merged until
// it fits. The total time stays the same.
func (p Profile) Encode() []byte {
	p.Samples = joinNeighbours(p.Samples)
	p.Usual = joinAll(p.Usual)
	for {
		data := p.encode()
		if len(data) <= mostBytes {
			return data
		}
		if len(p.Samples) <= 1 && len(p.Usual) <= 1 {
			return nil // The function names alone are over the limit.
		}
		p.Samples = halved(p.Samples)
		p.Usual = halved(p.Usual)
	}
}

func (p Profile) encode() []byte {
	var e encoded
	places := map[Function]int{}
	encodeAll := func(samples []Sample) (all []encodedSample) {
		for _, s := range samples {
			one := encodedSample{MS: math.Round(s.MS*1000) / 1000, Activity: s.Activity}
			for _, f := range s.Stack[max(len(s.Stack)-MostDepth, 0):] {
				if _, isKnown := places[f]; !isKnown {
					places[f] = len(e.Functions)
					e.Functions = append(e.Functions, f.cleaned())
				}
				one.Stack = append(one.Stack, places[f])
			}
			all = append(all, one)
		}
		return all
	}
	e.Samples = encodeAll(p.Samples)
	e.Usual = encodeAll(p.Usual)
	e.Allocators = cleanedAllocators(p.Allocators)
	data, _ := json.Marshal(e) // Its numbers are finite.
	return data
}

// cleaned returns the function with names that are safe to display. They come from a game or a file, so they are
// untrusted.
func (f Function) cleaned() Function {
	for _, text := range []*string{&f.Name, &f.File, &f.Binary, &f.Language} {
		*text = readable.Line(fmt.Sprintf("%.*s", mostNameLength, *text))
	}
	return f
}

func cleanedAllocators(all []Allocator) (kept []Allocator) {
	for _, a := range all[:min(len(all), mostAllocators)] {
		kept = append(kept, Allocator{a.Function.cleaned(), min(max(a.Share, 0), 1)})
	}
	return kept
}

func joinNeighbours(samples []Sample) (joined []Sample) {
	for _, s := range samples {
		if last := len(joined) - 1; last >= 0 && joined[last].isLike(s) {
			joined[last].MS += s.MS
		} else if s.MS > 0 {
			joined = append(joined, s)
		}
	}
	return joined
}

func joinAll(samples []Sample) (joined []Sample) {
	for _, s := range samples {
		if i := slices.IndexFunc(joined, s.isLike); i >= 0 {
			joined[i].MS += s.MS
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// halved merges each pair of samples. The longer sample of a pair keeps its stack, and gets the time of both.
func halved(samples []Sample) (fewer []Sample) {
	for pair := range slices.Chunk(samples, 2) {
		kept := pair[0]
		if len(pair) == 2 {
			if pair[1].MS > kept.MS {
				kept = pair[1]
			}
			kept.MS = pair[0].MS + pair[1].MS
		}
		fewer = append(fewer, kept)
	}
	return fewer
}

// Decode reads a Report's Stacks. It returns false if there are none, or they are malformed.
func Decode(data []byte) (p Profile, ok bool) {
	var e encoded
	if len(data) == 0 || json.Unmarshal(data, &e) != nil {
		return p, false
	}
	for i, f := range e.Functions {
		e.Functions[i] = f.cleaned()
	}
	samples, hasSamples := e.decodeAll(e.Samples)
	usual, hasUsual := e.decodeAll(e.Usual)
	if !hasSamples || !hasUsual {
		return p, false
	}
	return Profile{Samples: samples, Usual: usual, Allocators: cleanedAllocators(e.Allocators)}, true
}

func (e encoded) decodeAll(all []encodedSample) (samples []Sample, ok bool) {
	var totalMS float64
	for _, one := range all {
		totalMS += one.MS
		if one.MS < 0 || totalMS > longestMS || len(one.Stack) > MostDepth {
			return nil, false
		}
		s := Sample{MS: one.MS, Activity: one.Activity}
		for _, place := range one.Stack {
			if place < 0 || place >= len(e.Functions) {
				return nil, false
			}
			s.Stack = append(s.Stack, e.Functions[place])
		}
		samples = append(samples, s)
	}
	return samples, true
}
