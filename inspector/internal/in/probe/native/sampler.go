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
	// sampleInterval is how often /proc is read. It equals the kernel's usual tick, at which the probe takes its own
	// samples.
	sampleInterval = 4 * time.Millisecond
	// mostObservations is about two seconds of samples. Each holds a copy of a stack, so in a longer frame they are
	// merged to save memory.
	mostObservations = 1024
)

// threadState is what a thread was doing at one moment.
type threadState int

const (
	onCPU    threadState = iota // The thread was running, and the probe sampled it.
	runnable                    // It had a CPU, or was waiting for one.
	blocked
	stopped // A signal or a debugger has stopped it.
)

// observation is one sample of the drawing thread. Its times are real time, not game time.
type observation struct {
	at time.Duration
	// length is how much time this sample represents. For onCPU, it is CPU time.
	length time.Duration
	state  threadState
	// queued is how long the thread has waited for a CPU since the previous read of /proc.
	queued time.Duration

	snapshot                 // This is set only for onCPU and blocked.
	flags    int64           // This is set only for onCPU.
	activity stacks.Activity // This is set only for blocked, from the thread's system call.
	script   []scripts.Call  // These are the script functions that were running.
}

// sampler collects the observations of one process from two sources. The probe samples the drawing thread while it runs
// on a CPU. We sample the thread through /proc while it is blocked, which never stops or wakes it.
type sampler struct {
	control *control
	pid     int64
	// thread is the ID of the drawing thread, or 0 while there is nothing to sample.
	thread  atomic.Int64
	closing chan struct{}
	working sync.WaitGroup

	memory      *os.File // It is nil if the system forbids us to read it.
	interpreter *interpreter

	// Only the goroutine that runs watch uses these.
	procReader  *procReader
	scratch     []byte
	samplesRead int64
	lastCPUTime time.Duration

	mu         sync.Mutex
	seen       []observation
	lastLookAt time.Duration
}

// whyNoSampling returns why stacks cannot be sampled safely on this system, or "" if they can.
func whyNoSampling() string {
	if runtime.GOARCH != "amd64" {
		return "that works only on amd64"
	}
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease") // If the version is unreadable, the kernel counts as too old.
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

// startSampler starts to sample a thread. It returns an error if the system forbids reading the game's memory. The
// sampler still works then, but gets stacks only while the thread is on a CPU.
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

// stop ends sampling. It leaves s.memory open, because the profiler may still be reading it.
func (s *sampler) stop() {
	close(s.closing)
	s.working.Wait()
	s.procReader.close()
}

func (s *sampler) watch() {
	ticker := time.NewTicker(sampleInterval)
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
	if s.procReader == nil || s.procReader.thread != thread {
		s.procReader.close()
		s.procReader = newProcReader(s.pid, thread)
	}
	if o, ok := s.procReader.look(now, s.copyStack); ok {
		found = append(found, o)
	}
	for i, o := range found {
		// The interpreter's state is read from live memory. For an older sample, the script may be in another function
		// by now.
		const oldestScriptSample = 2 * sampleInterval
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

// copyStack copies the thread's stack, from the stack pointer upwards. It returns nil if the system forbids that.
func (s *sampler) copyStack(pointer uint64) []byte {
	if s.memory == nil {
		return nil
	}
	// An error is expected here, when the read reaches the top of the stack.
	length, _ := s.memory.ReadAt(s.scratch, int64(pointer))
	return bytes.Clone(s.scratch[:length])
}

// readSamples returns the probe's new samples of a thread. It distrusts their values, because a stray pointer in the
// game can overwrite them.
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
		// A long system call gets a single sample when it returns, which stands for the whole call. Any other sample
		// stands for at most one kernel tick, of up to 10 ms. After a longer gap, we do not know what ran in between.
		const longestTick = 11 * time.Millisecond
		if o.flags&sampleAfterCall == 0 {
			o.length = min(o.length, longestTick)
		}
		s.lastCPUTime = cpuTime
		found = append(found, o)
	}
	return found
}

// thinned reduces the number of observations, by merging pairs of short ones that have the same state.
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

// hasSeenUntil reports whether all the observations up to a time have been collected.
func (s *sampler) hasSeenUntil(end time.Duration) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastLookAt > end
}

// take returns the observations between start and end, in order, and discards earlier ones. It also returns how long
// the thread waited for a CPU. That includes the wait seen in the first /proc read after end, because the kernel counts
// a wait only when it is over.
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
			o.length = min(o.length, o.at-start+sampleInterval)
			taken = append(taken, o)
		}
	}
	s.seen = later
	slices.SortStableFunc(taken, func(a, b observation) int { return cmp.Compare(a.at, b.at) })
	return taken, queued
}
