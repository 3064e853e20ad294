package captures

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const gzipMagic = "\x1f\x8b"

const (
	// maxGzipRatio rejects a gzip bomb. Real captures compress 5 to 30 times, and a bomb about 1000 times.
	maxGzipRatio = 200
	// Up to this size any ratio is allowed, as it takes well under a second to unpack.
	smallUnpackedBytes = 64 << 20
)

// A tar archive is recognised by tarMagic at this byte offset.
const (
	tarMagic       = "ustar"
	tarMagicOffset = 257
)

// countingReader counts the bytes that pass through it.
type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

// unpacker decompresses gzip, and enforces the size limit. It remembers its first error.
type unpacker struct {
	packed, unpacked countingReader
	err              error
}

func (u *unpacker) Read(p []byte) (int, error) {
	if u.err != nil {
		return 0, u.err
	}
	n, err := u.unpacked.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		u.err = explainGzip(err)
	}
	if u.unpacked.count > max(smallUnpackedBytes, maxGzipRatio*u.packed.count) {
		u.err = fmt.Errorf("is gzip that unpacks to over the limit of %d times its size; if you trust it, unpack it first", maxGzipRatio)
	}
	if u.err != nil {
		return n, u.err
	}
	return n, err
}

func explainGzip(err error) error {
	_, isCorrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("is gzip that ends too soon; the file was cut short")
	case isCorrupt, errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum):
		return fmt.Errorf("is a damaged gzip file: %w", err)
	}
	return err
}

// readGzip reads a capture of any format that is compressed with gzip.
func readGzip(r io.Reader) (*Capture, error) {
	u := &unpacker{packed: countingReader{Reader: r}}
	unpacked, err := gzip.NewReader(&u.packed)
	if err != nil {
		return nil, explainGzip(err)
	}
	u.unpacked.Reader = unpacked
	in := bufio.NewReaderSize(u, bufferBytes)
	start, _ := in.Peek(tarMagicOffset + len(tarMagic))
	if len(start) > tarMagicOffset && bytes.Equal(start[tarMagicOffset:], []byte(tarMagic)) {
		return nil, errors.New("is a tar archive; unpack it, and open a file from it")
	}
	c, err := readUnpacked(in)
	if err == nil {
		// Read to the end so that gzip verifies its checksum. The JSON readers may stop early.
		_, err = io.Copy(io.Discard, in)
	}
	if u.err != nil {
		return nil, u.err // A gzip error is the real cause of any parse error.
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}
