package captures

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// errCutShort is for JSON that ends inside a value.
var errCutShort = errors.New("is JSON that ends too soon; the file was cut short")

// jsonScanner walks JSON in constant memory. A Chrome trace has values of many
// MB that we do not need, and encoding/json would hold and decode each of them.
// It checks the structure, but not the spelling of numbers that it passes over.
type jsonScanner struct {
	in      io.Reader
	buffer  []byte
	rest    []byte // the unread part of the buffer
	fetched int64
	readErr error

	// While isKeeping, the bytes from keptFrom on are added to kept, up to maxLine.
	isKeeping      bool
	kept, keptFrom []byte
	key            []byte
}

func newJSONScanner(in io.Reader) *jsonScanner {
	return &jsonScanner{in: in, buffer: make([]byte, bufferBytes)}
}

// fill makes sure that there is a byte to read.
func (s *jsonScanner) fill() error {
	for len(s.rest) == 0 {
		if errors.Is(s.readErr, io.EOF) {
			return errCutShort
		}
		if s.readErr != nil {
			return s.readErr
		}
		s.keepWhatWasRead()
		var n int
		n, s.readErr = s.in.Read(s.buffer)
		s.rest = s.buffer[:n]
		s.keptFrom = s.rest
		s.fetched += int64(n)
	}
	return nil
}

func (s *jsonScanner) keepWhatWasRead() {
	if s.isKeeping {
		read := len(s.keptFrom) - len(s.rest)
		s.kept = append(s.kept, s.keptFrom[:min(read, maxLine-len(s.kept))]...)
	}
}

// peek returns the next byte that is not white space.
func (s *jsonScanner) peek() (byte, error) {
	for {
		for i, b := range s.rest {
			if b != ' ' && b != '\n' && b != '\r' && b != '\t' {
				s.rest = s.rest[i:]
				return b, nil
			}
		}
		s.rest = nil
		if err := s.fill(); err != nil {
			return 0, err
		}
	}
}

// accept reads the next byte if it is the given one.
func (s *jsonScanner) accept(wanted byte) (bool, error) {
	b, err := s.peek()
	if err != nil || b != wanted {
		return false, err
	}
	s.rest = s.rest[1:]
	return true, nil
}

func (s *jsonScanner) expect(wanted byte) error {
	found, err := s.accept(wanted)
	if err == nil && !found {
		return s.unexpected(fmt.Sprintf("%q", wanted))
	}
	return err
}

func (s *jsonScanner) unexpected(wanted string) error {
	return fmt.Errorf("is not a valid trace at byte %d: it has %q in place of %s", s.fetched-int64(len(s.rest)), s.rest[0], wanted)
}

// list reads an array or an object, and calls item to read each thing in it.
func (s *jsonScanner) list(open, end byte, item func() error) error {
	if err := s.expect(open); err != nil {
		return err
	}
	if isEmpty, err := s.accept(end); isEmpty || err != nil {
		return err
	}
	for {
		if err := item(); err != nil {
			return err
		}
		hasMore, err := s.accept(',')
		if err != nil {
			return err
		}
		if !hasMore {
			return s.expect(end)
		}
	}
}

// object calls member to read each value. The key is valid until member reads another object.
func (s *jsonScanner) object(member func(key []byte) error) error {
	return s.list('{', '}', func() error {
		if err := s.expectKey(); err != nil {
			return err
		}
		if err := s.keep(&s.key); err != nil {
			return err
		}
		if err := s.expect(':'); err != nil {
			return err
		}
		return member(unquoted(s.key))
	})
}

func (s *jsonScanner) expectKey() error {
	b, err := s.peek()
	if err == nil && b != '"' {
		return s.unexpected("a key")
	}
	return err
}

// unquoted leaves escapes as they are. No name that we look for has one.
func unquoted(value []byte) []byte {
	if len(value) >= 2 && value[0] == '"' {
		return value[1 : len(value)-1]
	}
	return value
}

// keep reads a value, and puts its text into the slice, cut off at maxLine.
func (s *jsonScanner) keep(into *[]byte) error {
	if _, err := s.peek(); err != nil {
		return err
	}
	s.isKeeping = true
	s.kept = (*into)[:0]
	s.keptFrom = s.rest
	err := s.skip(0)
	s.keepWhatWasRead()
	s.isKeeping = false
	*into = s.kept
	return err
}

// skip passes over one value.
func (s *jsonScanner) skip(depth int) error {
	// A trace holds whole trees, such as that of a page's layers, so the limit is that of encoding/json.
	const maxTraceDepth = 10_000
	if depth > maxTraceDepth {
		return fmt.Errorf("is JSON nested past the limit of %d levels", maxTraceDepth)
	}
	first, err := s.peek()
	if err != nil {
		return err
	}
	switch first {
	case '"':
		return s.skipString()
	case '[':
		return s.list('[', ']', func() error { return s.skip(depth + 1) })
	case '{':
		return s.list('{', '}', func() error { return s.skipMember(depth + 1) })
	}
	return s.skipWord()
}

func (s *jsonScanner) skipMember(depth int) error {
	if err := s.expectKey(); err != nil {
		return err
	}
	if err := s.skipString(); err != nil {
		return err
	}
	if err := s.expect(':'); err != nil {
		return err
	}
	return s.skip(depth)
}

func (s *jsonScanner) skipString() error {
	s.rest = s.rest[1:]
	isEscaped := false // whether the first unread byte follows a backslash
	for {
		if err := s.fill(); err != nil {
			return err
		}
		if isEscaped {
			s.rest = s.rest[1:]
		}
		text, after, hasQuote := bytes.Cut(s.rest, []byte(`"`))
		backslashes := 0
		for backslashes < len(text) && text[len(text)-1-backslashes] == '\\' {
			backslashes++
		}
		endsInEscape := backslashes%2 == 1
		s.rest = after
		if hasQuote && !endsInEscape {
			return nil
		}
		isEscaped = endsInEscape && !hasQuote
	}
}

// skipWord passes over a number, true, false or null.
func (s *jsonScanner) skipWord() error {
	if !isWordByte(s.rest[0]) {
		return s.unexpected("a value")
	}
	for {
		for i, b := range s.rest {
			if !isWordByte(b) {
				s.rest = s.rest[i:]
				return nil
			}
		}
		s.rest = nil
		if err := s.fill(); err != nil {
			return err
		}
	}
}

func isWordByte(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || b == '.' || b == '-' || b == '+'
}
