package native

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/native/scripts"
)

// These types and numbers mirror library/shared.h, which says what each means.
const (
	sampleSlots      = 128
	sampleRegisters  = 17
	sampleStackBytes = 1 << 16
)

const (
	sampleAfterCall = 1 << iota
	sampleOfFile
)

const (
	samplerWorks = iota
	samplerSignalInUse
	samplerRefused
	samplerSmallStack
)

type sharedSample struct {
	count             atomic.Int64
	thread            int64
	at, cpuTime       time.Duration
	flags, stackBytes int64
	registers         [sampleRegisters]uint64
	stack             [sampleStackBytes]byte
}

const (
	// lookInterval is the usual tick of the kernel, at which the probe takes its own samples.
	lookInterval = 4 * time.Millisecond
	// mostObservations is two seconds' worth. In a longer frame they are thinned, as each has a copy of a stack.
	mostObservations = 1024
)

// threadState is what a thread was doing at one moment.
type threadState int

const (
	onCPU    threadState = iota // The probe has sampled it.
	runnable                    // It had a CPU, or was waiting for one.
	blocked
	stopped // A signal or a debugger has stopped it.
)

// observation is one sight of the drawing thread. Its times are real ones.
type observation struct {
	at time.Duration
	// length is the time that it stands for. For onCPU, that is CPU time.
	length time.Duration
	state  threadState
	// queued is how long the thread has waited for a CPU since the look before.
	queued time.Duration

	snapshot                 // Only onCPU and blocked have one.
	flags    int64           // These are for onCPU.
	activity stacks.Activity // This is for blocked, and goes by its system call.
	script   []scripts.Call  // The interpreter was running these.
}

// sampler gathers the observations of one process. The probe samples a thread that is on a CPU.
// We sample one that is blocked, from /proc, which never stops or wakes it.
type sampler struct {
	control *control
	pid     int64
	// thread is the one that draws, or 0 while there is nothing to sample.
	thread  atomic.Int64
	closing chan struct{}
	working sync.WaitGroup

	memory      *os.File // It is nil if the system forbids us to read it.
	interpreter *interpreter

	// Only the goroutine that looks uses these.
	looker      *looker
	scratch     []byte
	samplesRead int64
	lastCPUTime time.Duration

	mu         sync.Mutex
	seen       []observation
	lastLookAt time.Duration
}

// whyNoSampling is empty on a system where sampling is safe for the game.
func whyNoSampling() string {
	if runtime.GOARCH != "amd64" {
		return "that works only on amd64"
	}
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease") // One that is not known counts as old.
	if !isSafeKernel(string(release)) {
		return "before Linux 5.10, that could cut the game's system calls short"
	}
	return ""
}

func isSafeKernel(release string) bool {
	var major, minor int
	_, _ = fmt.Sscanf(release, "%d.%d", &major, &minor)
	return slices.Compare([]int{major, minor}, []int{5, 10}) >= 0
}

// startSampler returns an error too if it can sample only the time on a CPU.
func startSampler(c *control, pid, thread int64) (*sampler, error) {
	s := &sampler{control: c, pid: pid, closing: make(chan struct{}), scratch: make([]byte, sampleStackBytes)}
	s.thread.Store(thread)
	var err error
	s.memory, err = os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err == nil {
		s.interpreter = findInterpreter(pid, thread, s.memory)
	}
	s.working.Go(s.watch)
	if errors.Is(err, os.ErrPermission) {
		return s, err
	}
	return s, nil // Any other error means that the game has ended.
}

// stop leaves the memory open.
func (s *sampler) stop() {
	close(s.closing)
	s.working.Wait()
	s.looker.close()
}

func (s *sampler) watch() {
	ticker := time.NewTicker(lookInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.closing:
			return
		case <-ticker.C:
			s.observe()
		}
	}
}

func (s *sampler) observe() {
	thread := s.thread.Load()
	now := monotonicNow()
	found := s.readSamples(thread)
	if s.looker == nil || s.looker.thread != thread {
		s.looker.close()
		s.looker = newLooker(s.pid, thread)
	}
	if o, ok := s.looker.look(now, s.copyStack); ok {
		found = append(found, o)
	}
	for i, o := range found {
		// An interpreter is read as it is now. If we come late, it may be in another function by then.
		const oldestScriptSample = 2 * lookInterval
		if len(o.stack) > 0 && monotonicNow()-o.at <= oldestScriptSample {
			found[i].script = s.interpreter.callsAt(o.snapshot)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen = append(s.seen, found...)
	s.lastLookAt = now
	if len(s.seen) > mostObservations {
		s.seen = thinned(s.seen)
	}
}

// copyStack returns nil if the system forbids it.
func (s *sampler) copyStack(pointer uint64) []byte {
	if s.memory == nil {
		return nil
	}
	// The read ends with an error at the top of the stack.
	length, _ := s.memory.ReadAt(s.scratch, int64(pointer))
	return bytes.Clone(s.scratch[:length])
}

// readSamples takes the probe's new samples. A game with a stray pointer can write anything there.
func (s *sampler) readSamples(thread int64) (found []observation) {
	newest := s.control.sampleCount.Load()
	for count := max(s.samplesRead, newest-sampleSlots, 0) + 1; count <= newest && count > 0; count++ {
		slot := &s.control.samples[count%sampleSlots]
		if count == newest && slot.count.Load() != count {
			break // It is still being written.
		}
		s.samplesRead = count
		o := observation{at: slot.at, state: onCPU, flags: slot.flags}
		o.registers = slot.registers
		o.stack = bytes.Clone(slot.stack[:min(max(slot.stackBytes, 0), sampleStackBytes)])
		cpuTime := slot.cpuTime
		if slot.thread != thread || slot.count.Load() != count {
			continue
		}
		o.length = max(cpuTime-s.lastCPUTime, 0)
		// A long system call gets one sample, as it returns. Any other sample stands for one tick of the
		// kernel, of 10 ms at most. If it comes later than that, it says nothing of the time in between.
		const longestTick = 11 * time.Millisecond
		if o.flags&sampleAfterCall == 0 {
			o.length = min(o.length, longestTick)
		}
		s.lastCPUTime = cpuTime
		found = append(found, o)
	}
	return found
}

// thinned joins pairs of the shortest observations that have the same state.
func thinned(all []observation) (fewer []observation) {
	var total time.Duration
	for _, o := range all {
		total += o.length
	}
	longest := 2 * total / time.Duration(len(all))
	open := map[threadState]int{}
	for _, o := range all {
		if i, ok := open[o.state]; ok && max(fewer[i].length, o.length) <= longest {
			fewer[i].length += o.length
			fewer[i].queued += o.queued
			delete(open, o.state)
		} else {
			open[o.state] = len(fewer)
			fewer = append(fewer, o)
		}
	}
	return fewer
}

// hasSeenUntil reports whether all the observations up to a time are in.
func (s *sampler) hasSeenUntil(end time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastLookAt > end
}

// take returns the observations of a frame, in order, and forgets those before it. Of the first
// look after the frame, it keeps only the wait for a CPU, which the kernel counts as that ends.
func (s *sampler) take(start, end time.Duration) (taken []observation, queued time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var later []observation
	isCounted := false
	for _, o := range s.seen {
		switch {
		case o.at > end:
			if o.state != onCPU && !isCounted {
				queued += o.queued
				isCounted = true
			}
			later = append(later, o)
		case o.at >= start:
			queued += o.queued
			o.length = min(o.length, o.at-start+lookInterval)
			taken = append(taken, o)
		}
	}
	s.seen = later
	slices.SortStableFunc(taken, func(a, b observation) int { return cmp.Compare(a.at, b.at) })
	return taken, queued
}
