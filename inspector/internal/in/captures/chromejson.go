package captures

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// maxTraceValue limits the size of one JSON value. It must be large, because DevTools saves each source map in
// the trace as one string.
const maxTraceValue = 256 << 20

// errCutShort is for JSON that ends inside a value.
var errCutShort = errors.New("is JSON that ends too soon; the file was cut short")

// traceDecoder walks a trace, and decodes only what it is asked for.
type traceDecoder struct{ *jsontext.Decoder }

// limitedValues is a reader that fails once the decoder would have to buffer more than maxTraceValue.
type limitedValues struct {
	countingReader
	decoder *jsontext.Decoder
}

func (r *limitedValues) Read(p []byte) (int, error) {
	if r.count-r.decoder.InputOffset() > maxTraceValue {
		return 0, fmt.Errorf("it has a value over the limit of %d MiB", maxTraceValue>>20)
	}
	return r.countingReader.Read(p)
}

func newTraceDecoder(r io.Reader) traceDecoder {
	in := &limitedValues{countingReader: countingReader{Reader: r}}
	in.decoder = jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return traceDecoder{in.decoder}
}

// explain turns a decoder error into a message for the user.
func (d traceDecoder) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	}
	offset := d.InputOffset()
	// Unwrap a syntax error, because its own message includes a JSON path that may be very long.
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntax.Err
		offset = syntax.ByteOffset
	}
	return fmt.Errorf("is not a valid trace at byte %d: %w", offset, err)
}

func (d traceDecoder) skip() error { return d.explain(d.SkipValue()) }

// keep copies the raw text of the next value to *into, truncated to maxLine bytes.
func (d traceDecoder) keep(into *[]byte) error {
	value, err := d.ReadValue()
	*into = append((*into)[:0], value[:min(len(value), maxLine)]...)
	return d.explain(err)
}

// list reads an array or an object, and calls item to read each thing in it.
func (d traceDecoder) list(open, end jsontext.Kind, item func() error) error {
	token, err := d.ReadToken()
	if err == nil && token.Kind() != open {
		err = fmt.Errorf("it has %v in place of %v", token.Kind(), open)
	}
	if err != nil {
		return d.explain(err)
	}
	// The kind is 0 at an error, which the next read returns.
	for kind := d.PeekKind(); kind != end && kind != 0; kind = d.PeekKind() {
		if err := item(); err != nil {
			return err
		}
	}
	_, err = d.ReadToken()
	return d.explain(err)
}

// object reads a JSON object. It calls member with each key, and member must read the value. The key is valid
// only until the value is read.
func (d traceDecoder) object(member func(key []byte) error) error {
	return d.list('{', '}', func() error {
		key, err := d.ReadValue()
		if err != nil {
			return d.explain(err)
		}
		return member(unquoted(key))
	})
}

// unquoted strips the quotes from a JSON string. It does not decode escapes, because no name that we look for has any.
func unquoted(value []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimPrefix(value, []byte(`"`)), []byte(`"`))
}
