package recording

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"github.com/loopscope/loopscope/loopcore"
)

// A chunk is written as soon as it reaches any of these limits. A crash then loses at most about a second of frames.
const (
	chunkBytes = 1 << 20
	chunkSpan  = 900 * time.Millisecond // of the run's time
	chunkWait  = 700 * time.Millisecond // of real time
)

type header struct {
	Title string `json:"title"`
}

// Writer writes a recording as it goes. After an error it writes no more, and
// what it wrote before still opens.
type Writer struct {
	out io.Writer
	err error

	codec        codec
	memory       memoryTrack
	display      displayTrack
	span         time.Duration
	chunkStarted time.Time
	packer       *flate.Writer
	chunk        bytes.Buffer
}

// NewWriter starts a recording. The title names the game, and is empty only for
// a built-in scene.
func NewWriter(out io.Writer, title string) *Writer {
	w := &Writer{out: out, codec: codec{ids: map[string]int{}}}
	w.packer, _ = flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	_, w.err = out.Write(binary.LittleEndian.AppendUint16([]byte(magic), version))
	data, _ := json.Marshal(header{title}) // a string always encodes
	w.writeChunk(chunkHeader, data)
	return w
}

func (w *Writer) beginChunk(kind byte) {
	w.chunk.Reset()
	var head [chunkHeadBytes]byte // finishChunk fills it in
	w.chunk.Write(head[:])
	w.chunk.WriteByte(kind)
}

func (w *Writer) finishChunk() {
	data := w.chunk.Bytes()
	binary.LittleEndian.PutUint32(data, uint32(len(data)-chunkHeadBytes))
	binary.LittleEndian.PutUint32(data[4:], crc32.ChecksumIEEE(data[chunkHeadBytes:]))
	if w.err == nil {
		_, w.err = w.out.Write(data)
	}
}

// Add records a frame from a traced loop. It may block on a write, so with a live loop, call it through a
// [loopcore.Queue].
func (w *Writer) Add(r *loopcore.Report) {
	if w.err != nil {
		return
	}
	if err := r.Check(); err != nil { // a reader would treat this frame as damage
		w.writeFrames()
		w.err = cmp.Or(w.err, fmt.Errorf("frame %d cannot be recorded: %w", r.Index, err))
		return
	}
	w.writeBeforeFrame(chunkPicture, r.Picture)
	w.writeBeforeFrame(chunkStacks, r.Stacks)
	w.span += r.Interval
	if w.span > chunkSpan {
		w.writeFrames()
	}
	if len(w.codec.data) == 0 {
		w.chunkStarted = time.Now()
		w.span = 0
	}
	w.codec.report(r)
	w.memory.write(r.Memory)
	w.display.write(&r.Frame)
	if len(w.codec.data) >= chunkBytes {
		w.writeFrames()
	}
}

// writeBeforeFrame writes a chunk that belongs to the next frame, unless it would be empty.
func (w *Writer) writeBeforeFrame(kind byte, content []byte) {
	if len(content) == 0 {
		return
	}
	w.writeFrames()
	w.writeChunk(kind, content)
}

func (w *Writer) writeChunk(kind byte, content []byte) {
	w.beginChunk(kind)
	w.chunk.Write(content)
	w.finishChunk()
}

func (w *Writer) writeFrames() {
	if len(w.codec.data) == 0 {
		return
	}
	if w.memory.anyKnown {
		w.writeChunk(chunkMemory, w.memory.codec.data)
	}
	if w.display.anyKnown {
		w.writeChunk(chunkDisplay, w.display.codec.data)
	}
	w.display.reset(w.display.codec.data[:0])
	w.memory.reset(w.memory.codec.data[:0])
	w.beginChunk(chunkFrames)
	w.packer.Reset(&w.chunk)
	_, _ = w.packer.Write(w.codec.data) // to memory, which cannot fail
	_ = w.packer.Close()
	w.finishChunk()
	w.codec.reset(w.codec.data[:0])
}

// Flush writes the buffered frames, if they have waited for most of a second. It returns the first error
// so far. Call it often.
func (w *Writer) Flush() error {
	if time.Since(w.chunkStarted) >= chunkWait {
		w.writeFrames()
	}
	return w.err
}

// Close writes the rest and marks the end. It does not close the io.Writer.
func (w *Writer) Close() error {
	w.writeFrames()
	w.beginChunk(chunkEnd)
	w.finishChunk()
	return w.err
}
