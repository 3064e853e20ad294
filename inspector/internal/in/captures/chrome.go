package captures

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const howToRecordTrace = "record the page in the Performance panel of Chrome's DevTools and save the trace, or trace with the categories " +
	"devtools.timeline, disabled-by-default-devtools.timeline and disabled-by-default-devtools.timeline.frame"

// traceStart matches an array of objects, or an object whose first key is one of the Trace Event Format's.
var traceStart = regexp.MustCompile(`^(\[\s*([{\]]|$)|\{\s*"(metadata|displayTimeUnit|otherData|systemTraceEvents|stackFrames)")`)

func isChromeTrace(start []byte) bool {
	return traceStart.Match(start) || bytes.HasPrefix(start, []byte("{")) && bytes.Contains(start, []byte(`"traceEvents"`))
}

// chromeTrace reads a file in the Trace Event Format. The events are not sorted, so the few that describe frames
// are kept in memory until the file ends.
type chromeTrace struct {
	*Capture
	decoder traceDecoder
	event   traceEvent

	events, keptEvents int
	hasEventList       bool
	isOurExport        bool

	processes map[int64]*chromeProcess
	// parts counts the processes, threads and layer trees, to enforce a limit on them.
	parts    int
	metadata map[string]string
}

func (c *Capture) readChromeTrace(r io.Reader, start []byte) error {
	c.Format = "Chrome trace"
	t := &chromeTrace{Capture: c, decoder: newTraceDecoder(r), processes: map[int64]*chromeProcess{}, metadata: map[string]string{}}
	read := t.readObject
	if bytes.HasPrefix(start, []byte("[")) {
		read = t.readBareArray
	}
	if err := read(); err != nil {
		return err
	}
	if t.decoder.StackDepth() == 0 {
		if _, err := t.decoder.ReadToken(); !errors.Is(err, io.EOF) {
			return t.decoder.explain(errors.New("it goes on after its end"))
		}
	}
	t.noteSystem()
	if err := t.addStreams(); err != nil {
		return err
	}
	if c.frames == 0 {
		return t.whyNoFrames()
	}
	return nil
}

func (t *chromeTrace) readObject() error {
	return t.decoder.object(func(key []byte) error {
		switch string(key) {
		case "traceEvents":
			t.hasEventList = true
			return t.decoder.list('[', ']', t.readEvent)
		case "metadata":
			return t.readMetadata()
		}
		return t.decoder.skip()
	})
}

// readBareArray reads a trace that is just an array of events. The format allows the closing bracket to be
// missing, in case the writer crashed.
func (t *chromeTrace) readBareArray() error {
	t.hasEventList = true
	isInEvent := false
	err := t.decoder.list('[', ']', func() error {
		err := t.readEvent()
		isInEvent = err != nil
		return err
	})
	// Accept a trailing comma, because some writers put a comma after every event.
	if !isInEvent && string(bytes.Join(bytes.Fields(t.decoder.UnreadBuffer()), nil)) == ",]" {
		return nil
	}
	if !errors.Is(err, errCutShort) {
		return err
	}
	if isInEvent {
		t.skip("event %d: it is cut short", t.events)
	}
	return nil
}

var keptMetadata = []string{"cpu-brand", "gpu-gl-renderer", "gpu-driver", "os-name", "os-version", "physical-memory", "product-version", "cpuThrottling"}

func (t *chromeTrace) readMetadata() error {
	if t.decoder.PeekKind() != '{' {
		return t.decoder.skip()
	}
	return t.decoder.object(func(key []byte) error {
		name := string(key)
		if !slices.Contains(keptMetadata, name) {
			return t.decoder.skip()
		}
		var value []byte
		err := t.decoder.keep(&value)
		var text string
		var number json.Number
		if json.Unmarshal(value, &text) == nil {
			t.metadata[name] = text
		} else if json.Unmarshal(value, &number) == nil {
			t.metadata[name] = number.String()
		}
		return err
	})
}

func (t *chromeTrace) noteSystem() {
	t.noteFact("cpu", []byte(t.metadata["cpu-brand"]))
	t.noteFact("gpu", []byte(t.metadata["gpu-gl-renderer"]))
	t.noteFact("driver", []byte(t.metadata["gpu-driver"]))
	t.noteFact("os", []byte(t.metadata["os-name"]+" "+t.metadata["os-version"]))
	if megabytes := t.metadata["physical-memory"]; megabytes != "" {
		t.noteFact("ram", []byte(megabytes+" MB"))
	}
	t.noteFact("browser", []byte(t.metadata["product-version"]))
}

// addStreams creates one stream for each layer tree. Each page, and each cross-site iframe, has its own layer tree.
func (t *chromeTrace) addStreams() error {
	for _, pid := range slices.Sorted(maps.Keys(t.processes)) {
		p := t.processes[pid]
		p.sortEvents()
		var streams []*Stream
		for _, id := range slices.Sorted(maps.Keys(p.trees)) {
			s := &Stream{Application: p.application(), Process: strconv.FormatInt(pid, 10), SwapChain: strconv.FormatInt(id, 10), isSecondary: !p.isPage()}
			frames, refresh := p.framesOf(p.trees[id])
			s.RefreshHz = rateOf(refresh)
			if err := t.addOnDemand(s, frames); err != nil {
				return err
			}
			if s.Len() > 0 {
				t.noteHowRecorded(s, p)
				streams = append(streams, s)
			}
		}
		if len(streams) == 1 {
			streams[0].SwapChain = "" // The tree's number is needed only to tell several streams apart.
		}
		t.Streams = append(t.Streams, streams...)
	}
	return t.settleDefaultStream()
}

// settleDefaultStream makes sure that Choose has a default stream, and that it is not the browser's own UI. It
// returns an error if there is no such stream.
func (t *chromeTrace) settleDefaultStream() error {
	if len(t.Streams) == 0 || slices.ContainsFunc(t.Streams, func(s *Stream) bool { return !s.isSecondary }) {
		return nil
	}
	for _, p := range t.processes {
		if p.isPage() {
			return t.whyNoFrames() // The recorded page drew nothing. Do not report another process's frames as the page's.
		}
	}
	hasChoice := false
	for _, s := range t.Streams {
		s.isSecondary = s.Application == browserUI
		hasChoice = hasChoice || !s.isSecondary
	}
	if !hasChoice {
		return t.whyNoFrames()
	}
	return nil
}

func (t *chromeTrace) noteHowRecorded(s *Stream, p *chromeProcess) {
	if slowdown, _ := strconv.ParseFloat(t.metadata["cpuThrottling"], 64); slowdown > 1 {
		s.note("DevTools made the CPU %.3g times slower while it recorded.", slowdown)
	}
	if p.drawsInWorker() {
		s.note("The page also draws in a worker. A trace does not tell when those frames were presented, so they are not counted.")
	}
}

func (t *chromeTrace) whyNoFrames() error {
	hasFrameEvents := false
	drawsInWorker := false
	for _, p := range t.processes {
		hasFrameEvents = hasFrameEvents || p.hasFrameEvents()
		drawsInWorker = drawsInWorker || p.drawsInWorker()
	}
	switch {
	case !t.hasEventList:
		return errors.New(`is JSON, but not a CapFrameX capture or a Chrome trace: it has no "traceEvents"`)
	case t.isOurExport:
		return errors.New("is a trace that loopscope exported for a trace viewer; open the recording or capture that it was made from")
	case drawsInWorker:
		return errors.New("is a Chrome trace of a page that draws in a worker, and does not tell when those frames were presented; " +
			"record while the game draws on the main thread")
	case hasFrameEvents:
		return errors.New("is a Chrome trace in which the page never drew two frames in a row (scrolling, video and most CSS animations " +
			"do not count); record while the game is playing and its tab is visible")
	}
	return errors.New("is a trace with no frame events, such as one from Node.js or with too few categories; " + howToRecordTrace)
}

// browserUI names the streams of the browser's own window.
const browserUI = "the browser's own UI"

// pageAddress is a URL that a process loaded.
type pageAddress struct {
	url      string
	at       time.Duration
	isIframe bool
}

// rank is higher for a URL that makes a better name for its process.
func (a pageAddress) rank() int {
	switch {
	case a.url == "":
		return 0
	case strings.HasPrefix(a.url, "about:"):
		return 1
	case a.isIframe:
		return 2
	}
	return 3
}

// noteAddress keeps the URL with the highest rank. In a tie, it keeps the latest.
func (p *chromeProcess) noteAddress(a pageAddress) {
	// Drop the query and the fragment. They are long, and may contain a secret.
	if end := strings.IndexAny(a.url, "?#"); end >= 0 {
		a.url = a.url[:end]
	}
	a.url = streamName(a.url)
	if cmp.Or(cmp.Compare(a.rank(), p.address.rank()), cmp.Compare(a.at, p.address.at)) >= 0 {
		p.address = a
	}
}

// streamName returns a copy of text that is valid UTF-8, cut to about maxNameBytes.
func streamName(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxNameBytes)], "?"))
}

func (p *chromeProcess) application() string {
	if p.name == "Browser" && !p.isPage() {
		return browserUI
	}
	return cmp.Or(p.address.url, p.title)
}

// isPage reports whether the process shows the page that was recorded. The URL schemes listed here are excluded,
// because the browser uses them for its own UI and for DevTools.
func (p *chromeProcess) isPage() bool {
	scheme, _, _ := strings.Cut(p.address.url, ":")
	isBrowsersOwn := slices.Contains([]string{"chrome", "chrome-untrusted", "chrome-search", "devtools", "chrome-devtools", "edge"}, scheme)
	return p.isInspected && !isBrowsersOwn
}
