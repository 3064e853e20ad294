package captures

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// capFrameX walks CapFrameX's JSON token by token. All its runs make one stream.
type capFrameX struct {
	*Capture
	decoder *json.Decoder
	in      *io.LimitedReader
	stream  Stream
	sawRuns bool
}

func (c *Capture) readJSON(r io.Reader, _ []byte) error {
	j := &capFrameX{Capture: c, in: &io.LimitedReader{R: r}}
	j.decoder = json.NewDecoder(j.in)
	j.decoder.UseNumber()
	if err := j.value("", 0); err != nil {
		return err
	}
	if !j.sawRuns {
		return errors.New(`is JSON, but not a CapFrameX capture: it has no "Runs"`)
	}
	c.Format = "CapFrameX JSON"
	c.Streams = []*Stream{&j.stream}
	return nil
}

func (j *capFrameX) token() (json.Token, error) {
	j.in.N = maxLine // no one token may take more
	t, err := j.decoder.Token()
	switch {
	case err == nil:
		return t, nil
	case j.in.N == 0:
		return nil, fmt.Errorf("has a value over the limit of 1 MiB, at byte %d", j.decoder.InputOffset())
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("is JSON that ends too soon; the file was cut short")
	}
	return nil, fmt.Errorf("is not valid JSON at byte %d: %w", j.decoder.InputOffset(), err)
}

// value reads one value and all that is in it. A path is the keys in lower case,
// each after a slash; an array's items have an empty key.
func (j *capFrameX) value(path string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("is JSON nested past the limit of %d levels", maxDepth)
	}
	t, err := j.token()
	if err != nil {
		return err
	}
	j.sawRuns = j.sawRuns || path == "/runs"
	open, nested := t.(json.Delim)
	if !nested {
		return j.scalar(path, t)
	}
	inner := path + "/"
	for j.decoder.More() {
		if open == '{' {
			key, err := j.token()
			if err != nil {
				return err
			}
			inner = path + "/" + strings.ToLower(fmt.Sprintf("%.40s", key))
		}
		if err := j.value(inner, depth+1); err != nil {
			return err
		}
	}
	_, err = j.token()
	return err
}

func (j *capFrameX) scalar(path string, t json.Token) error {
	switch path {
	case "/info/processname":
		j.stream.Application, _ = t.(string)
	case "/runs//capturedata/msbetweenpresents/":
		ms, ok := new(numbers).parse(fmt.Append(nil, t))
		var err error
		if ok {
			ok, err = j.add(&j.stream, ms)
		}
		if !ok {
			j.skip("value %d of MsBetweenPresents: %.40q is not a frame time", j.frames+j.Unusable+1, fmt.Sprint(t))
		}
		return err
	}
	return nil
}
