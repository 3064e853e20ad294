package recording

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/loopscope/loopscope/loopcore"
)

// ErrNotRecording is the error for some other kind of file.
var ErrNotRecording = errors.New("is not a loopscope recording")

// Recording is a file that Read has checked. It keeps no frames in memory: each call of Each reads them
// from the file again.
type Recording struct {
	Title  string // empty for a built-in scene
	Frames int64
	// Damage says why the file ends early. It is empty for a complete file. The frames before the damage are valid.
	Damage string

	in    io.ReadSeeker
	kept  []frameRange
	total int64 // frames in the file, those that a rewind replaced included
}

// frameRange is a range of frames that are consecutive both in the file and in their run.
type frameRange struct {
	place     int64 // the first frame's position among all frames in the file
	index     int64 // the first frame's Index
	count     int64
	startsRun bool
}

// Read checks a file, and finds the frames that were not replaced after a rewind.
func Read(in io.ReadSeeker) (*Recording, error) {
	rec := &Recording{in: in}
	s, err := rec.scan()
	if err != nil {
		return nil, err
	}
	rec.Title = s.title
	for s.next() {
		rec.keep(&s.report.Frame)
		rec.total++
	}
	if s.failure != nil {
		return nil, s.failure
	}
	for _, k := range rec.kept {
		rec.Frames += k.count
	}
	if s.damage != "" {
		rec.Damage = fmt.Sprintf("the recording %s; the %d frames before that are intact", s.damage, rec.Frames)
	}
	return rec, nil
}

// keep adds the file's next frame to rec.kept. A frame with the Rewound flag first removes the frames that it replaces.
func (rec *Recording) keep(f *loopcore.Frame) {
	if f.Flags&loopcore.Rewound != 0 {
		rec.discardFrom(f.Index)
	}
	startsRun := f.Flags&loopcore.Restarted != 0
	if len(rec.kept) > 0 && !startsRun {
		last := &rec.kept[len(rec.kept)-1]
		nextInFile := last.place+last.count == rec.total
		nextInRun := last.index+last.count == f.Index
		if nextInFile && nextInRun {
			last.count++
			return
		}
	}
	rec.kept = append(rec.kept, frameRange{place: rec.total, index: f.Index, count: 1, startsRun: startsRun})
}

// discardFrom drops the frames of the latest run from an index on.
func (rec *Recording) discardFrom(index int64) {
	for len(rec.kept) > 0 {
		last := &rec.kept[len(rec.kept)-1]
		if last.index < index {
			last.count = min(last.count, index-last.index)
			return
		}
		rec.kept = rec.kept[:len(rec.kept)-1]
		if last.startsRun {
			return
		}
	}
}

// Each calls f with each frame in order, until f returns an error. It skips frames that were replaced
// after a rewind. The report is reused.
func (rec *Recording) Each(f func(*loopcore.Report) error) error {
	s, err := rec.scan()
	if err != nil {
		return err
	}
	var place int64
	for _, k := range rec.kept {
		for ; place < k.place+k.count; place++ {
			if !s.next() {
				return errors.Join(errors.New("the file changed while it was read"), s.failure)
			}
			s.report.Flags &^= loopcore.Rewound
			if place < k.place {
				continue
			}
			if err := f(&s.report); err != nil {
				return err
			}
		}
	}
	return nil
}

// scanner reads every frame in the file's order.
type scanner struct {
	in      *bufio.Reader
	offset  int64
	title   string
	report  loopcore.Report
	damage  string
	failure error // an I/O error, as opposed to damage in the file

	codec           codec
	memory          memoryTrack
	display         displayTrack
	packed, content bytes.Buffer
	unpacker        io.ReadCloser
}

func (rec *Recording) scan() (*scanner, error) {
	if _, err := rec.in.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	s := &scanner{in: bufio.NewReaderSize(rec.in, 64<<10), codec: codec{reading: true}, unpacker: flate.NewReader(nil)}
	s.memory.codec.reading = true
	s.display.codec.reading = true
	start, err := s.in.Peek(len(magic) + versionBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(start) == 0 || !strings.HasPrefix(magic, string(start[:min(len(start), len(magic))])) {
		return nil, ErrNotRecording
	}
	if len(start) == len(magic)+versionBytes {
		if v := binary.LittleEndian.Uint16(start[len(magic):]); v != version {
			return nil, fmt.Errorf("is a recording of version %d, and this loopscope reads version %d; update loopscope", v, version)
		}
	}
	skipped, _ := s.in.Discard(len(start))
	s.offset = int64(skipped)
	var h header
	kind, data := s.chunk()
	if s.damage == "" && (kind != chunkHeader || json.Unmarshal(data, &h) != nil) {
		s.damage = "has a damaged header"
	}
	s.title = h.Title
	return s, s.failure
}

// chunk reads the next chunk. It allocates only for bytes that are really in the file, so a damaged length
// cannot cause a huge allocation.
func (s *scanner) chunk() (kind byte, data []byte) {
	var head [chunkHeadBytes]byte
	_, err := io.ReadFull(s.in, head[:])
	length := int64(binary.LittleEndian.Uint32(head[:]))
	checksum := binary.LittleEndian.Uint32(head[4:])
	s.packed.Reset()
	if err == nil && length <= maxChunk {
		_, err = io.CopyN(&s.packed, s.in, length)
	}
	data = s.packed.Bytes()
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		s.damage = fmt.Sprintf("is cut short after byte %d", s.offset)
	case err != nil:
		s.failure = err
	case len(data) == 0 || crc32.ChecksumIEEE(data) != checksum:
		s.damage = fmt.Sprintf("is damaged after byte %d", s.offset)
	default:
		s.offset += chunkHeadBytes + length
		return data[0], data[1:]
	}
	return chunkEnd, nil
}

func (s *scanner) next() bool {
	s.report.Picture = s.report.Picture[:0]
	s.report.Stacks = s.report.Stacks[:0]
	if len(s.codec.data) == 0 {
		s.memory.reset(nil)
		s.display.reset(nil)
	}
	for s.damage == "" && len(s.codec.data) == 0 {
		kind, data := s.chunk()
		// Unknown kinds of chunk are skipped.
		switch kind {
		case chunkEnd:
			return false
		case chunkFrames:
			s.unpack(data)
		case chunkMemory:
			s.memory.reset(bytes.Clone(data))
		case chunkDisplay:
			s.display.reset(bytes.Clone(data))
		case chunkPicture:
			s.report.Picture = append(s.report.Picture[:0], data...)
		case chunkStacks:
			s.report.Stacks = append(s.report.Stacks[:0], data...)
		}
	}
	if s.damage != "" {
		return false
	}
	s.codec.report(&s.report)
	s.report.Memory = s.memory.read()
	s.display.read(&s.report.Frame)
	if s.codec.malformed || s.memory.codec.malformed || s.display.codec.malformed || s.report.Check() != nil {
		s.damage = fmt.Sprintf("has a malformed frame before byte %d", s.offset)
	}
	return s.damage == ""
}

func (s *scanner) unpack(data []byte) {
	s.content.Reset()
	err := s.unpacker.(flate.Resetter).Reset(bytes.NewReader(data), nil)
	if err == nil {
		_, err = s.content.ReadFrom(io.LimitReader(s.unpacker, maxChunk+1))
	}
	s.codec.reset(s.content.Bytes())
	if err != nil || s.content.Len() > maxChunk {
		s.damage = fmt.Sprintf("is damaged before byte %d", s.offset)
	}
}
