package native

import (
	"encoding/binary"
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
)

const (
	pauseSleep = iota
	pauseWait
	pauseKinds
)

const (
	mostPauses  = 16
	headerBytes = int64(unsafe.Sizeof(header{}))
	callBytes   = 24
	pixelBytes  = 4
	floatBytes  = 4
)

type pause struct {
	Kind          int64
	Start, Length time.Duration
}

type header struct {
	PID, Index, Flags, SlowMillionths        int64
	ShownAt, Drawn, Pictured, Swapped, Ended time.Duration
	Paused                                   [pauseKinds]time.Duration
	CallBytes, Width, Height, PauseCount     int64
	Pauses                                   [mostPauses]pause
}

func readHeader(data []byte) (h header) {
	_, _ = binary.Decode(data, binary.NativeEndian, &h) // The caller has read a whole one.
	return h
}

func (h *header) isSound() bool {
	inRange := func(n, most int64) bool { return n >= 0 && n <= most }
	return inRange(h.CallBytes, ringBytes) && inRange(h.Width, ringBytes) && inRange(h.Height, ringBytes) && inRange(h.PauseCount, mostPauses)
}

func (h *header) length() int64 { return headerBytes + h.CallBytes + pixelBytes*h.Width*h.Height }

func (h *header) has(flag int64) bool { return h.Flags&flag != 0 }

// frame is one that the game has shown.
type frame struct {
	header
	calls, pixels []byte
}

// callKind is the same for calls of one function, from one place, on one thing.
type callKind struct {
	hook      uint32
	key, site uint64
}

// eachCall yields the calls, with their floats still as bytes.
func (f *frame) eachCall() iter.Seq2[callKind, []byte] {
	return func(yield func(callKind, []byte) bool) {
		order := binary.NativeEndian
		for rest := f.calls; len(rest) >= callBytes; {
			kind := callKind{hook: order.Uint32(rest), key: order.Uint64(rest[8:]), site: order.Uint64(rest[16:])}
			end := min(callBytes+floatBytes*int(order.Uint32(rest[4:])), len(rest))
			if !yield(kind, rest[callBytes:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

func appendFloats(values []float32, data []byte) []float32 {
	for ; len(data) >= floatBytes; data = data[floatBytes:] {
		values = append(values, math.Float32frombits(binary.NativeEndian.Uint32(data)))
	}
	return values
}
