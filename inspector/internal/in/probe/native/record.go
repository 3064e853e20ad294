package native

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"time"
	"unsafe"
)

// These types and numbers mirror library/shared.h, which says what each means.
const (
	frameStopped = 1 << iota
	frameBreakpoint
	frameStepped
	frameCutShort
	frameChanges
	frameInputLost
	frameSoftware
	frameBottomUp
	frameBlueFirst
	frameKeyMissing
	frameLongArray
	frameVerticesUnread
	frameOtherThread
	frameRealTimer
	framePictureMissing
	framePictureThinned
	frameClickOutside
	frameInputEnded
	frameFirstThreadSlept
	frameCallsUnseen
	frameOtherWindow
)

const (
	pauseSleep = iota
	pauseWait
	pauseSwap
	pauseKinds
)

const (
	mostPauses   = 16
	headerBytes  = int64(unsafe.Sizeof(header{}))
	callBytes    = 24
	addressBytes = 8
	pixelBytes   = 4
	floatBytes   = 4
)

type pause struct {
	Kind          int64
	Start, Length time.Duration
}

type header struct {
	PID, Index, Flags, SlowMillionths        int64
	ShownAt, Drawn, Pictured, Swapped, Ended time.Duration
	Paused                                   [pauseKinds]time.Duration
	NotedCount                               int64
	Thread, SamplerFault                     int64
	RealStart, RealLength, CPUTime           time.Duration
	CallBytes, Width, Height, PauseCount     int64
	Pauses                                   [mostPauses]pause
}

func readHeader(data []byte) (h header) {
	_, _ = binary.Decode(data, binary.NativeEndian, &h) // The caller has read a whole one.
	return h
}

// The probe never exceeds these limits, so a header that does is damaged.
const (
	mostCallBytes = 1 << 21   // This is MODELLED_BYTES in library/calls.c.
	mostPixels    = 1_152_000 // This is MOST_PIXELS in library/frame.c.
	// mostSlow is ten times the limit of the "slow" setting.
	mostSlow = 1000 * million
	// longestTime is ten years: longer than any machine stays up, yet small enough that a frame's times cannot overflow
	// when summed.
	longestTime = int64(10 * 365 * 24 * time.Hour)
	// mostFrames allows one frame per nanosecond for longestTime.
	mostFrames = longestTime
)

// check returns an error if a header has an impossible value. A stray pointer in the game can write anything to shared
// memory.
func (h *header) check() error {
	type field struct {
		name               string
		value, least, most int64
	}
	fields := [...]field{
		{"process id", h.PID, 1, math.MaxInt32},
		{"number", h.Index, 0, mostFrames},
		{"slow factor in millionths", h.SlowMillionths, 0, mostSlow},
		{"size of calls in bytes", h.CallBytes, 0, mostCallBytes},
		{"width", h.Width, 0, mostPixels},
		{"height", h.Height, 0, mostPixels},
		{"count of pixels", h.Width * h.Height, 0, mostPixels},
		{"count of inputs", h.NotedCount, 0, mostFrames},
		{"count of pauses", h.PauseCount, 0, mostPauses},
		{"length in ns", int64(h.Ended), 0, longestTime},
		{"real start in ns", int64(h.RealStart), 0, longestTime},
		{"real length in ns", int64(h.RealLength), 0, longestTime},
		{"CPU time in ns", int64(h.CPUTime), 0, longestTime},
		{"time in ns", int64(h.ShownAt), 0, longestTime},
	}
	for _, f := range fields {
		if f.value < f.least || f.value > f.most {
			return fmt.Errorf("a frame's %s is %d, and must be from %d to %d", f.name, f.value, f.least, f.most)
		}
	}
	parts := []time.Duration{h.Drawn, h.Pictured, h.Swapped, h.Paused[pauseSleep], h.Paused[pauseWait], h.Paused[pauseSwap]}
	for _, p := range h.Pauses[:h.PauseCount] {
		parts = append(parts, p.Start, p.Length)
	}
	for _, part := range parts {
		if int64(part.Abs()) > longestTime {
			return fmt.Errorf("a part of a frame takes %d ns, over the limit of %d", part, longestTime)
		}
	}
	return nil
}

func (h *header) length() int64 { return headerBytes + h.CallBytes + pixelBytes*h.Width*h.Height }

func (h *header) has(flag int64) bool { return h.Flags&flag != 0 }

// frame is one presented frame, as read from the ring buffer.
type frame struct {
	header
	calls, pixels []byte
}

// call is one draw call. Its return addresses and its floats are not yet decoded.
type call struct {
	hook              uint32
	key, stack        uint64
	addresses, floats []byte
}

func (f *frame) eachCall() iter.Seq[call] {
	return func(yield func(call) bool) {
		order := binary.NativeEndian
		for rest := f.calls; len(rest) >= callBytes; {
			c := call{hook: uint32(order.Uint16(rest)), key: order.Uint64(rest[8:]), stack: order.Uint64(rest[16:])}
			floatsAt := min(callBytes+addressBytes*int(order.Uint16(rest[2:])), len(rest))
			end := min(floatsAt+floatBytes*int(order.Uint32(rest[4:])), len(rest))
			c.addresses = rest[callBytes:floatsAt]
			c.floats = rest[floatsAt:end]
			if !yield(c) {
				return
			}
			rest = rest[end:]
		}
	}
}

// returnAddresses returns the call's stack, innermost first, with at least one address. In a modelled run, only a
// frame's first call with a given stack carries the addresses.
func (c call) returnAddresses() (addresses []uint64) {
	if len(c.addresses) < addressBytes {
		return []uint64{c.stack}
	}
	for rest := c.addresses; len(rest) >= addressBytes; rest = rest[addressBytes:] {
		addresses = append(addresses, binary.NativeEndian.Uint64(rest))
	}
	return addresses
}

func appendFloats(values []float32, data []byte) []float32 {
	for ; len(data) >= floatBytes; data = data[floatBytes:] {
		values = append(values, math.Float32frombits(binary.NativeEndian.Uint32(data)))
	}
	return values
}
