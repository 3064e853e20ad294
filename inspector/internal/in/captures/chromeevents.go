package captures

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// About ten events are kept for each frame. So this limit is over four hours at 60 fps, and takes a few hundred MB.
	maxTraceEvents = 10_000_000
	// A task matters only if it can be longer than a refresh. This is one refresh at 500 Hz.
	shortestKeptTask = 2 * time.Millisecond
	// latestTime caps timestamps, in ns, so that sums cannot overflow. It is later than any real Unix time.
	latestTime = 1 << 61
)

// traceEvent holds the raw JSON of an event's fields. The name may come last, so no field is decoded until the
// whole event is read.
type traceEvent struct{ name, phase, pid, tid, time, duration, id, args []byte }

// traceArgs has every field that we read from the args of any kind of event.
type traceArgs struct {
	Name, Labels                     string
	LayerTreeID, FrameSeqID, FrameID int64
	Reporter                         *frameReporter `json:"frame_reporter"`
	OldReporter                      *frameReporter `json:"chrome_frame_reporter"`
	Data                             struct {
		documentArgs
		Frames                   []documentArgs
		FrameID, NeedsBeginFrame int64
	}
}

// documentArgs describes a page or an iframe.
type documentArgs struct {
	URL, Parent string
	ProcessID   int64
}

type frameReporter struct {
	State    string
	Sequence int64 `json:"frame_sequence"`
	Tree     int64 `json:"layer_tree_host_id"`
}

type markKind uint8

// These are listed in the order in which they happen during a frame.
const (
	vsyncsStarted markKind = iota
	vsyncCame
	mainFrameRequested
	mainFrameBegan
	mainFrameActivated
	frameDrawn
	frameDropped
	vsyncsStopped
)

// markKinds maps the names of a layer tree's events to their kinds.
var markKinds = map[string]markKind{
	"NeedsBeginFrameChanged": vsyncsStarted,
	"BeginFrame":             vsyncCame,
	"RequestMainThreadFrame": mainFrameRequested,
	"BeginMainThreadFrame":   mainFrameBegan,
	"ActivateLayerTree":      mainFrameActivated,
	"DrawFrame":              frameDrawn,
	"DroppedFrame":           frameDropped,
}

// mark is an event of a layer tree. number is the vsync's sequence number or the main frame's ID, or 0 if the
// event has neither.
type mark struct {
	at     time.Duration
	number int64
	kind   markKind
}

type span struct{ from, to time.Duration }

// outcome is a PipelineReporter event, which lasts from a vsync until its frame was displayed or dropped.
type outcome struct {
	span
	id          string
	vsync       int64
	isDisplayed bool
}

type layerTree struct {
	marks      []mark
	outcomes   []outcome
	mainThread int64
}

type chromeThread struct {
	isWorker bool
	// requests has the times of the calls of requestAnimationFrame.
	requests []time.Duration
	tasks    []span
}

type chromeProcess struct {
	name, title string
	address     pageAddress
	isInspected bool

	trees   map[int64]*layerTree
	threads map[int64]*chromeThread
	// outcomeEnds has the end times of PipelineReporter events, by event ID. Chrome reuses IDs, so each has a
	// list of times.
	outcomeEnds map[string][]time.Duration
}

func (t *chromeTrace) readEvent() error {
	t.events++
	e := &t.event
	for _, text := range [...]*[]byte{&e.name, &e.phase, &e.pid, &e.tid, &e.time, &e.duration, &e.id, &e.args} {
		*text = (*text)[:0]
	}
	err := t.decoder.object(func(key []byte) error {
		if text := e.member(key); text != nil {
			return t.decoder.keep(text)
		}
		return t.decoder.skip()
	})
	if err != nil {
		return err
	}
	t.takeEvent()
	if t.keptEvents > maxTraceEvents {
		return fmt.Errorf("is past the limit of %d events about frames; record a shorter trace", maxTraceEvents)
	}
	if t.parts > maxStreams {
		return fmt.Errorf("is past the limit of %d processes, threads and pages; record a shorter trace", maxStreams)
	}
	return nil
}

// member returns the field in which to store a key's value, or nil if the key is not needed.
func (e *traceEvent) member(key []byte) *[]byte {
	switch string(key) {
	case "name":
		return &e.name
	case "ph":
		return &e.phase
	case "pid":
		return &e.pid
	case "tid":
		return &e.tid
	case "ts":
		return &e.time
	case "dur":
		return &e.duration
	case "id", "id2":
		return &e.id
	case "args":
		return &e.args
	}
	return nil
}

func (e *traceEvent) isEnd() bool {
	phase := string(unquoted(e.phase))
	return phase == "e" || phase == "E"
}

// shortID returns the event's ID, truncated because it stays in memory. A real ID is short: a small object with
// a hexadecimal address.
func (e *traceEvent) shortID() string {
	const maxIDBytes = 64
	return string(e.id[:min(len(e.id), maxIDBytes)])
}

// wholeNumber parses an integer, which may be quoted. It returns 0 if the text is not an integer.
func wholeNumber(text []byte) int64 {
	n, _ := strconv.ParseInt(string(unquoted(text)), 10, 64)
	return n
}

func microseconds(text []byte) (time.Duration, bool) {
	us, err := strconv.ParseFloat(string(unquoted(text)), 64)
	isTime := err == nil && us >= 0 && us*1e3 < latestTime
	if !isTime {
		return 0, false
	}
	return time.Duration(us*1e3 + 0.5), true
}

func (t *chromeTrace) takeEvent() {
	name := unquoted(t.event.name)
	switch string(name) {
	case "RunTask":
		t.takeTask()
	case "RequestAnimationFrame":
		if at, ok := t.eventTime(); ok {
			thread := t.thread()
			thread.requests = append(thread.requests, at)
		}
	case "PipelineReporter":
		t.takeOutcome()
	case "process_name", "process_labels", "thread_name":
		t.takeName(string(name))
	case "TracingStartedInBrowser", "TracingStartedInPage", "FrameCommittedInBrowser", "ProcessReadyInBrowser", "CommitLoad":
		t.takeAddresses(string(name))
	default:
		if kind, isMark := markKinds[string(name)]; isMark && !t.event.isEnd() {
			t.takeMark(kind)
		}
	}
}

// eventTime returns the event's timestamp, and counts the event towards maxTraceEvents. An event with no valid
// timestamp is counted as unusable.
func (t *chromeTrace) eventTime() (time.Duration, bool) {
	at, ok := microseconds(t.event.time)
	if ok {
		t.keptEvents++
	} else {
		t.skip("event %d: its ts, %.40q, is not a time", t.events, t.event.time)
	}
	return at, ok
}

// eventArgs decodes the event's args. It ignores errors, because other programs write events with the same names
// and different args.
func (t *chromeTrace) eventArgs() *traceArgs {
	args := new(traceArgs)
	_ = json.Unmarshal(t.event.args, args)
	return args
}

func (t *chromeTrace) process(pid int64) *chromeProcess {
	if t.processes[pid] == nil {
		t.parts++
		t.processes[pid] = &chromeProcess{trees: map[int64]*layerTree{}, threads: map[int64]*chromeThread{}, outcomeEnds: map[string][]time.Duration{}}
	}
	return t.processes[pid]
}

func (t *chromeTrace) eventProcess() *chromeProcess { return t.process(wholeNumber(t.event.pid)) }

func (t *chromeTrace) thread() *chromeThread {
	threads := t.eventProcess().threads
	tid := wholeNumber(t.event.tid)
	if threads[tid] == nil {
		t.parts++
		threads[tid] = new(chromeThread)
	}
	return threads[tid]
}

func (t *chromeTrace) tree(id int64) *layerTree {
	trees := t.eventProcess().trees
	if trees[id] == nil {
		t.parts++
		trees[id] = new(layerTree)
	}
	return trees[id]
}

func (t *chromeTrace) takeTask() {
	duration, _ := microseconds(t.event.duration)
	if duration < shortestKeptTask {
		return
	}
	if at, ok := t.eventTime(); ok {
		thread := t.thread()
		thread.tasks = append(thread.tasks, span{at, at + duration})
	}
}

func (t *chromeTrace) takeMark(kind markKind) {
	args := t.eventArgs()
	if args.LayerTreeID == 0 {
		return // Chrome numbers its trees from 1, so this is some other event of the same name.
	}
	at, ok := t.eventTime()
	if !ok {
		return
	}
	tree := t.tree(args.LayerTreeID)
	m := mark{at: at, number: args.FrameSeqID, kind: kind}
	switch {
	case kind == vsyncsStarted && args.Data.NeedsBeginFrame == 0:
		m.kind = vsyncsStopped
	case kind == mainFrameBegan:
		m.number = args.Data.FrameID
		tree.mainThread = wholeNumber(t.event.tid)
	case kind == mainFrameActivated:
		m.number = args.FrameID
	}
	tree.marks = append(tree.marks, m)
}

func (t *chromeTrace) takeOutcome() {
	at, ok := t.eventTime()
	if !ok {
		return
	}
	id := t.event.shortID()
	if t.event.isEnd() {
		p := t.eventProcess()
		p.outcomeEnds[id] = append(p.outcomeEnds[id], at)
		return
	}
	args := t.eventArgs()
	reporter := cmp.Or(args.Reporter, args.OldReporter)
	if reporter == nil {
		return
	}
	isDisplayed := strings.HasPrefix(reporter.State, "STATE_PRESENTED")
	if isDisplayed || reporter.State == "STATE_DROPPED" {
		tree := t.tree(reporter.Tree)
		tree.outcomes = append(tree.outcomes, outcome{span: span{from: at}, id: id, vsync: reporter.Sequence, isDisplayed: isDisplayed})
	}
}

func (t *chromeTrace) takeName(event string) {
	args := t.eventArgs()
	switch {
	case event == "process_name":
		t.eventProcess().name = streamName(args.Name)
	case event == "process_labels":
		t.eventProcess().title = streamName(args.Labels)
	case strings.HasPrefix(args.Name, "DedicatedWorker"):
		t.thread().isWorker = true
	case args.Name == "updates and rendering":
		t.isOurExport = true
	}
}

func (t *chromeTrace) takeAddresses(event string) {
	data := t.eventArgs().Data
	at, _ := microseconds(t.event.time)
	isFromBrowser := strings.HasSuffix(event, "InBrowser")
	for _, document := range append(data.Frames, data.documentArgs) {
		pid := wholeNumber(t.event.pid)
		if isFromBrowser {
			pid = document.ProcessID
		}
		if pid == 0 {
			continue
		}
		p := t.process(pid)
		p.noteAddress(pageAddress{url: document.URL, at: at, isIframe: document.Parent != ""})
		// Every tab that loads a page writes CommitLoad. The other events come only from the tab that was recorded.
		p.isInspected = p.isInspected || event != "CommitLoad"
	}
}

// sortEvents sorts the events by time, and matches each PipelineReporter event with its end.
func (p *chromeProcess) sortEvents() {
	for _, ends := range p.outcomeEnds {
		slices.Sort(ends)
	}
	for _, thread := range p.threads {
		slices.Sort(thread.requests)
	}
	for _, tree := range p.trees {
		slices.SortFunc(tree.marks, func(a, b mark) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.kind, b.kind)) })
		for i, o := range tree.outcomes {
			ends := p.outcomeEnds[o.id]
			if next, _ := slices.BinarySearch(ends, o.from+1); next < len(ends) {
				tree.outcomes[i].to = ends[next]
			}
		}
		slices.SortFunc(tree.outcomes, compareOutcomes)
	}
}

func compareOutcomes(a, b outcome) int {
	return cmp.Or(cmp.Compare(a.vsync, b.vsync), cmp.Compare(a.to, b.to))
}

func (p *chromeProcess) drawsInWorker() bool {
	for _, thread := range p.threads {
		if thread.isWorker && len(thread.requests) > 0 {
			return true
		}
	}
	return false
}

// hasFrameEvents reports whether the trace was recorded with the category that has frame events.
func (p *chromeProcess) hasFrameEvents() bool {
	for _, tree := range p.trees {
		if slices.ContainsFunc(tree.marks, func(m mark) bool { return m.kind != mainFrameBegan }) {
			return true
		}
	}
	return false
}
