package native

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

// absentPID is above any that Linux gives out, so nothing is read from a real process.
const absentPID = 1<<22 + 1

// ring is the shared memory with no game, so a test writes the frames.
type ring struct{ memory }

func newRing() *ring {
	return &ring{memory{control: new(control), mapped: make([]byte, controlBytes+ringBytes)}}
}

// fill starts near the ring's end, so that the first frames wrap round it.
func (r *ring) fill(data []byte) {
	const beforeEnd = headerBytes + callBytes/2
	copied := copy(r.mapped[controlBytes+ringBytes-beforeEnd:], data)
	copy(r.mapped[controlBytes:], data[copied:])
	r.ringRead.Store(ringBytes - beforeEnd)
	r.ringWritten.Store(ringBytes - beforeEnd + int64(len(data)))
}

// movingFrame is one of 60 in a second. It has a call with one number, and a picture of two pixels.
func movingFrame(index int64) *frame {
	const period = time.Second / 60
	f := &frame{header: header{
		PID: absentPID, Index: index, SlowMillionths: million, ShownAt: time.Duration(index) * period,
		Drawn: period / 2, Pictured: period / 2, Swapped: period, Ended: period,
		CallBytes: callBytes + floatBytes, Width: 2, Height: 1, PauseCount: 1,
	}}
	f.Pauses[0] = pause{Kind: pauseWait, Start: period / 8, Length: period / 8}
	f.calls = make([]byte, f.CallBytes)
	binary.NativeEndian.PutUint32(f.calls[4:], 1)
	binary.NativeEndian.PutUint32(f.calls[callBytes:], math.Float32bits(2.5*float32(index)))
	f.pixels = bytes.Repeat([]byte{byte(index)}, 2*pixelBytes)
	return f
}

func encodeFrames(frames ...*frame) (data []byte) {
	for _, f := range frames {
		data, _ = binary.Append(data, binary.NativeEndian, &f.header) // Its fields have fixed sizes.
		data = append(data, f.calls...)
		data = append(data, f.pixels...)
	}
	return data
}

// movingFrames changes the display after its second frame.
func movingFrames(count int64) (frames []*frame) {
	for index := range count {
		frames = append(frames, movingFrame(index))
	}
	frames[1].Flags = frameChanges
	return frames
}

// shortPlan is over within a few frames.
var shortPlan = probe.Plan{Refresh: probe.ReferenceRate, Search: 100 * time.Millisecond, Watch: 120 * time.Millisecond}

// checkFed checks what would be passed on of a live frame.
func checkFed(t *testing.T, fed source.FedFrame) {
	if _, err := json.Marshal([]any{fed.Report, fed.Sample}); err != nil {
		t.Fatalf("%+v has a number that is not finite: %v", fed.Report, err)
	}
	if len(fed.Sample.IDs) > liveLimits.series || fed.Report.Render < 0 {
		t.Fatalf("%+v has the sample %+v", fed.Report, fed.Sample)
	}
	for _, zone := range fed.Report.Zones {
		if zone.Length <= 0 {
			t.Fatalf("a zone is %+v", zone)
		}
	}
	if fed.Picture != nil && gamepicture.Check(fed.Picture) != nil {
		t.Fatalf("the picture is ignored, as %v", gamepicture.Check(fed.Picture))
	}
}

// FuzzRing follows the bytes in the shared ring into a live run's frames, and into a modelled run's trace.
func FuzzRing(f *testing.F) {
	f.Add(encodeFrames(movingFrames(10)...))
	f.Add(encodeFrames(movingFrames(2)...))
	f.Add(make([]byte, headerBytes))
	shared := newRing()
	f.Fuzz(func(t *testing.T, data []byte) {
		shared.fill(data)
		m := &shared.memory
		live := newTimeline(m, newSteering(m, false), absentPID)
		modelled := &run{plan: shortPlan, memory: m, lines: new(lineCache)}
		isModelling := true
		for unread := data; len(unread) > 0; {
			next, err := m.next()
			if err != nil {
				if m.ringRead.Load() != m.ringWritten.Load() {
					t.Fatalf("it would be read again after %v", err)
				}
				return
			}
			written := encodeFrames(next)
			if !bytes.HasPrefix(unread, written) {
				t.Fatalf("%+v is not what was written", next.header)
			}
			unread = unread[len(written):]

			// A frame's process is looked up, and must not be a real one.
			next.PID = absentPID + next.PID%2
			checkFed(t, live.add(next))
			isModelling = isModelling && modelled.take(next) == nil
			if isModelling && modelled.recorder.isDone() {
				isModelling = false
				trace := modelled.recorder.trace()
				if err := trace.Check(shortPlan); err != nil {
					t.Fatalf("the trace cannot be judged: %v", err)
				}
			}
		}
	})
}

func TestADamagedFrameIsRefusedWithItsCauseAndTheNextIsRead(t *testing.T) {
	shared := newRing()
	for want, spoil := range map[string]func(*header){
		"process id is 0": func(h *header) { h.PID = 0 },
		"bytes is 2097153, and must be from 0 to 2097152":  func(h *header) { h.CallBytes = mostCallBytes + 1 },
		"pixels is 1152002, and must be from 0 to 1152000": func(h *header) { h.Height = mostPixels/2 + 1 },
		"count of pauses is 17":                            func(h *header) { h.PauseCount = mostPauses + 1 },
		"length in ns is -1":                               func(h *header) { h.Ended = -1 },
		"a part of a frame takes":                          func(h *header) { h.Pauses[0].Length = math.MinInt64 },
		"were written":                                     func(h *header) { h.Height = 2 },
	} {
		damaged := movingFrame(1)
		spoil(&damaged.header)
		shared.fill(encodeFrames(damaged))
		if _, err := shared.next(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		sound := encodeFrames(movingFrame(2))
		copy(shared.mapped[controlBytes+shared.ringWritten.Load()%ringBytes:], sound)
		shared.ringWritten.Add(int64(len(sound)))
		if f, err := shared.next(); err != nil || f.Index != 2 {
			t.Errorf("after %q, the next frame gives %v", want, err)
		}
	}
}

func TestMoreThanTheRingHoldsIsRefused(t *testing.T) {
	shared := newRing()
	shared.fill(encodeFrames(movingFrame(1)))
	shared.ringWritten.Store(math.MaxInt64)
	if _, err := shared.next(); err == nil || !strings.Contains(err.Error(), "are said to be waiting") {
		t.Errorf("got %v", err)
	}
}

func takeAll(plan probe.Plan, frames []*frame) (*run, error) {
	modelled := &run{plan: plan, memory: &memory{control: new(control)}}
	for _, f := range frames {
		if err := modelled.take(f); err != nil {
			return nil, err
		}
	}
	return modelled, nil
}

func TestALongSleepDoesNotMakeALongTrace(t *testing.T) {
	frames := movingFrames(5)
	frames[4].ShownAt = 24 * time.Hour
	modelled, err := takeAll(shortPlan, frames)
	if err != nil {
		t.Fatal(err)
	}
	times := modelled.recorder.trace().Times
	if last := times[len(times)-1]; math.Abs(last-(shortPlan.Watch+probe.Overrun).Seconds()) > 1.0/probe.ReferenceRate {
		t.Errorf("it has %d refreshes, up to %v s", len(times), last)
	}
}

func TestFramesThatGoBackInTimeGiveNoVerdict(t *testing.T) {
	frames := movingFrames(5)
	frames[4].ShownAt = 0
	_, err := takeAll(shortPlan, frames)
	if undecided, ok := errors.AsType[probe.Undecided](err); !ok || !strings.Contains(undecided.Reason, "go back in time") {
		t.Errorf("got %v", err)
	}
}

func TestAMoveOffTheWindowStopsAtItsEdge(t *testing.T) {
	if got := sharedInputOf(probe.Input{Action: probe.MouseMove, X: -20, Y: 1e9}); got.x != 0 || got.y != probe.FurthestPlace {
		t.Errorf("it goes to %d,%d", got.x, got.y)
	}
}

func TestAProgramIsNotGivenALetterThatHasNoKey(t *testing.T) {
	script, _ := probe.ParseScript("1s type Zoë")
	if err := CheckScript(script); err == nil || !strings.Contains(err.Error(), `at 1.2s, "ë" cannot be typed`) {
		t.Errorf("got %v", err)
	}
}

func TestRepeatsAndEchoesOfAKeyAreNotNoted(t *testing.T) {
	c := new(control)
	note := func(ms time.Duration, action probe.Action) sharedInput {
		return sharedInput{at: int64(ms * time.Millisecond), action: int32(action), code: 'a'}
	}
	down, up := probe.KeyDown, probe.KeyUp
	count := copy(c.noted[:], []sharedInput{note(1, down), note(500, up), note(500, down), note(600, up), note(1, down), note(600, up), note(700, down)})
	r := newInputReader(c, &frame{})
	r.add(&frame{header: header{NotedCount: int64(count)}})
	var values []float64
	for _, e := range r.take() {
		values = append(values, e.Value)
	}
	if !slices.Equal(values, []float64{1, 0, 1}) {
		t.Errorf("the key went %v", values)
	}
}
