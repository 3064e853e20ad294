package native

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// These types and numbers mirror library/shared.h, which says what each means.
const (
	controlBytes  = 1 << 24
	ringBytes     = 1 << 25
	mostInputs    = 1 << 18
	notedInputs   = 1 << 13
	mostHooks     = 256
	hookNameBytes = 40
)

const (
	moveTo = iota
	moveBy
	moveToMiddle
)

type sharedInput struct {
	at                 int64
	action, code, x, y int32
}

type sharedPlan struct {
	isModelled, start, lead, watch        int64
	firstPeriod, period, capPeriod, stall int64
	seed, reseeds                         int64
}

const (
	picturesOff = iota
	picturesOnRequest
	picturesAlways
)

type control struct {
	token int64

	heartbeat, standsAside                atomic.Int64
	capPeriod, refreshPeriod, usualPeriod atomic.Int64
	slowMillionths, breakSlower           atomic.Int64
	pictures, pictureRequests, ringRead   atomic.Int64
	lastAllowed, owner                    atomic.Int64
	_, ringWritten                        atomic.Int64
	endings                               [mostEndings]atomic.Int64

	_     atomic.Int64
	noted [notedInputs]sharedInput

	inputCount int64
	inputs     [mostInputs]sharedInput
	plan       sharedPlan
	hookNames  [mostHooks][hookNameBytes]byte

	wantsSamples int64
	sampleCount  atomic.Int64
	samples      [sampleSlots]sharedSample
}

// million is the value of slowMillionths at normal speed.
const million = 1_000_000

// memory is the memory that we share with the probe. It has no file on disk, so nothing is left behind if we are
// killed.
type memory struct {
	*control
	file    *os.File
	mapped  []byte
	library *os.File
	scratch []byte
}

func newMemory(library string) (*memory, error) {
	opened, err := os.Open(library)
	if err != nil {
		return nil, err
	}
	file, mapped, err := mapShared(controlBytes + ringBytes)
	if err != nil {
		opened.Close()
		return nil, fmt.Errorf("cannot share memory with the game: %w", err)
	}
	m := &memory{control: (*control)(unsafe.Pointer(&mapped[0])), file: file, mapped: mapped, library: opened}
	m.token = rand.Int64()
	m.slowMillionths.Store(million)
	return m, nil
}

func (m *memory) close() {
	unmap(m.mapped)
	m.file.Close()
	m.library.Close()
}

// pathOf returns a /proc path through which another process can open one of our open files.
func pathOf(file *os.File) string { return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd()) }

// libraryPath returns the probe's path as /proc/PID/maps shows it, with symbolic links resolved.
func (m *memory) libraryPath() string {
	path, _ := os.Readlink(pathOf(m.library)) // The file is open.
	return path
}

func (m *memory) variable() string {
	return fmt.Sprintf("LOOPSCOPE_PROBE=%d:%s", m.token, pathOf(m.file))
}

// environment returns the variables that put the probe into a game and its children.
func (m *memory) environment() []string {
	library := m.library.Name()
	// The loader splits LD_PRELOAD at spaces and colons, and expands $. It has no quoting, so use a /proc path instead.
	if strings.ContainsAny(library, " :$") {
		library = pathOf(m.library)
	}
	return []string{
		m.variable(),
		// The user's own preloads come first. A sanitizer must stay first, and an overlay then reads the game's clock
		// through our hooks.
		"LD_PRELOAD=" + strings.TrimSpace(os.Getenv("LD_PRELOAD")+" "+library),
		// Without this option, a game built with AddressSanitizer refuses to start when another library is loaded
		// first.
		"ASAN_OPTIONS=" + strings.TrimSuffix("verify_asan_link_order=0:"+os.Getenv("ASAN_OPTIONS"), ":"),
	}
}

// isSharedWith reports whether a process belongs to our game: whether its environment names this shared memory.
func (m *memory) isSharedWith(pid int64) bool {
	variables, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)) // It may have just ended.
	return slices.Contains(strings.Split(string(variables), "\x00"), m.variable())
}

func (m *memory) hookName(number uint32) string {
	name, _, _ := strings.Cut(string(m.hookNames[number%mostHooks][:]), "\x00")
	return name
}

// peek copies the next bytes of the ring buffer, without consuming them. The result is valid until the next call.
func (m *memory) peek(length int64) []byte {
	ring := m.mapped[controlBytes:]
	start := uint64(m.ringRead.Load()) % ringBytes
	beforeEnd := min(uint64(length), ringBytes-start)
	m.scratch = append(m.scratch[:0], ring[start:start+beforeEnd]...)
	m.scratch = append(m.scratch, ring[:uint64(length)-beforeEnd]...)
	return m.scratch
}

// next returns the next frame, or nil if none is waiting. The frame is valid until the next call. If the data is
// damaged, next skips all waiting frames and returns an error.
func (m *memory) next() (*frame, error) {
	written := m.ringWritten.Load()
	waiting := written - m.ringRead.Load()
	if waiting == 0 {
		return nil, nil
	}
	f, err := m.read(waiting)
	if err != nil {
		m.ringRead.Store(written)
		return nil, fmt.Errorf("the memory that the game shares with the probe is damaged: %w", err)
	}
	m.ringRead.Add(f.length())
	return f, nil
}

// read parses the next frame. The probe advances ringWritten only after a whole frame, so a partial frame means damage.
func (m *memory) read(waiting int64) (*frame, error) {
	if waiting < headerBytes || waiting > ringBytes {
		return nil, fmt.Errorf("%d bytes are said to be waiting, and frames take from %d to %d", waiting, headerBytes, ringBytes)
	}
	f := &frame{header: readHeader(m.peek(headerBytes))}
	if err := f.check(); err != nil {
		return nil, err
	}
	if f.length() > waiting {
		return nil, fmt.Errorf("a frame has %d bytes, and only %d were written", f.length(), waiting)
	}
	body := m.peek(f.length())[headerBytes:]
	f.calls = body[:f.CallBytes]
	f.pixels = body[f.CallBytes:]
	return f, nil
}
