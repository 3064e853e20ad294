package native

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
	"github.com/loopscope/loopscope/inspector/internal/in/source"
)

const (
	// longestNaming is how long a late frame is held back while its stacks get function names. Naming may have to read
	// a large program's debug information. After a slightly longer wait, the window would report that the game hangs.
	longestNaming = 1500 * time.Millisecond
	// At a breakpoint we can wait longer: the game is paused, and the stacks are what the user wants to see.
	longestNamingAtBreakpoint = 20 * time.Second
	// mostUnnamed limits the late frames that are queued for naming, and so the memory that they use.
	mostUnnamed = 64
)

// profiler adds stack traces to the late frames of one process. It holds frames back, in order, until that is done.
type profiler struct {
	sampler          *sampler
	tell             func(text string)
	hasReportedFault bool

	pace    stacks.Pace
	usual   []observedFrame // These are the last frames that were on time.
	waiting []*waitingFrame

	jobs   chan namingJob
	naming sync.WaitGroup
	// Only the goroutine that names stacks uses this.
	functions functionCache
}

type waitingFrame struct {
	source.FedFrame
	header     header
	since      time.Time
	isObserved bool
	named      chan []byte // It is nil for a frame that needs no stacks.
}

type namingJob struct {
	late    observedFrame
	usual   []observedFrame
	regions []region
	named   chan<- []byte
}

// startProfiler starts to sample the process that drew the frame first. It calls tell with a message if something
// cannot be sampled.
func startProfiler(m *memory, first *frame, tell func(text string)) *profiler {
	p := &profiler{tell: tell, jobs: make(chan namingJob, mostUnnamed)}
	var err error
	if p.sampler, err = startSampler(m.control, first.PID, first.Thread); err != nil {
		tell("The system forbids reading the game's memory (see kernel.yama.ptrace_scope), so the function behind some stalls cannot be named.")
	}
	var memory io.ReaderAt
	if p.sampler.memory != nil {
		memory = p.sampler.memory
	}
	binaries := &binaryCache{memory: memory, regions: regionsOf(first.PID), opened: map[string]*binaryCode{}}
	p.functions = functionCache{binaries: binaries, probe: m.libraryPath(), known: map[site][]stacks.Function{}}
	p.naming.Go(p.nameStacks)
	return p
}

func (p *profiler) nameStacks() {
	binaries := p.functions.binaries
	defer binaries.close()
	// Read the program's own debug information in advance. It is the slowest to read, and the first stall often needs
	// it.
	if i := slices.IndexFunc(binaries.regions, func(r region) bool { return r.isCode }); i >= 0 {
		if code, _ := binaries.find(binaries.regions[i].start); code != nil && ownerOf(code.path) == stacks.Author {
			p.functions.lines.file(code.debugPath)
		}
	}
	for job := range p.jobs {
		// A process that has just ended has no regions, so keep the last known regions.
		if len(job.regions) > 0 {
			binaries.regions = job.regions
		}
		job.named <- stacks.Profile{Samples: p.samplesOf([]observedFrame{job.late}), Usual: p.samplesOf(job.usual)}.Encode()
	}
}

// add queues the next frame. takeReady returns it later.
func (p *profiler) add(fed source.FedFrame, h header) {
	p.sampler.thread.Store(h.Thread)
	p.waiting = append(p.waiting, &waitingFrame{FedFrame: fed, header: h, since: time.Now(), isObserved: h.Thread == 0})
	if why := samplerFaults[h.SamplerFault]; why != "" && !p.hasReportedFault {
		p.hasReportedFault = true
		p.tell(fmt.Sprintf("Stacks are not sampled while the game computes, as %s. The function behind such a stall cannot be named.", why))
	}
}

var samplerFaults = map[int64]string{
	samplerSignalInUse: "it handles or blocks the signal SIGURG itself",
	samplerSmallStack:  "its own signal stack is under 8 KiB",
	samplerRefused:     "the system refuses the probe a timer, or a copy of the stack",
}

// takeReady removes and returns the frames that are finished or have waited too long, in order.
func (p *profiler) takeReady() (ready []source.FedFrame) {
	for _, f := range p.waiting {
		if !f.isObserved && !p.observe(f) {
			break
		}
	}
	for len(p.waiting) > 0 && p.waiting[0].isReady() {
		ready = append(ready, p.waiting[0].FedFrame)
		p.waiting = slices.Delete(p.waiting, 0, 1)
	}
	return ready
}

func (f *waitingFrame) isReady() bool {
	if f.named != nil {
		select {
		case f.Report.Stacks = <-f.named:
			f.named = nil
		default:
		}
	}
	longest := longestNaming
	if f.header.has(frameBreakpoint) {
		longest = longestNamingAtBreakpoint
	}
	return f.isObserved && f.named == nil || time.Since(f.since) > longest
}

// observe collects a frame's samples. If the frame is late, it queues the samples for naming. It returns false if the
// sampler has not yet reached the end of the frame.
func (p *profiler) observe(f *waitingFrame) bool {
	h := &f.header
	end := h.RealStart + h.RealLength
	if !p.sampler.hasSeenUntil(end) {
		return false
	}
	f.isObserved = true
	observed := observedFrame{length: h.RealLength, cpuTime: h.CPUTime, pictureFrom: h.RealStart + h.Drawn, pictureTo: h.RealStart + h.Pictured}
	observed.observations, observed.queued = p.sampler.take(h.RealStart, end)
	fillScriptGaps(observed.observations)
	isLate := p.pace.IsLate(h.RealLength - (h.Pictured - h.Drawn))
	if !isLate && !h.has(frameBreakpoint) {
		p.usual = append(p.usual[max(len(p.usual)+1-stacks.UsualFrames, 0):], observed)
		return true
	}
	named := make(chan []byte, 1)
	select {
	case p.jobs <- namingJob{late: observed, usual: slices.Clone(p.usual), regions: regionsOf(h.PID), named: named}:
		f.named = named
	default:
	}
	return true
}

// takeAll waits until every queued frame is ready, and returns them all.
func (p *profiler) takeAll() (rest []source.FedFrame) {
	for len(p.waiting) > 0 {
		time.Sleep(sampleInterval)
		rest = append(rest, p.takeReady()...)
	}
	return rest
}

func (p *profiler) close() {
	close(p.jobs)
	p.sampler.stop()
	// Clean up in the background, because the naming goroutine may still be reading a large program's debug
	// information.
	go func() {
		p.naming.Wait()
		p.sampler.memory.Close()
	}()
}
