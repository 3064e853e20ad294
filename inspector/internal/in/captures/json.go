package captures

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/spool"
)

// capFrameX reads CapFrameX's JSON one token at a time. It joins all of the file's runs into one stream.
type capFrameX struct {
	*Capture
	decoder *json.Decoder
	in      *io.LimitedReader
	stream  Stream
	sawRuns bool

	// These are the current run's arrays, keyed by lower-case name.
	arrays map[string]*array
	values int
}

// array is the numbers of one of a run's arrays.
type array struct {
	numbers    spool.List
	hasNonZero bool
	reader     *spool.Reader // It is nil until the first read.
}

func (a *array) add(value float64) {
	a.numbers.Add(int64(math.Float64bits(value)))
	a.hasNonZero = a.hasNonZero || value != 0
}

// at returns the i'th number, or NaN if i is past the end.
func (a *array) at(i int) float64 {
	if i >= a.numbers.Len() {
		return math.NaN()
	}
	if a.reader == nil {
		a.reader = a.numbers.Reader()
	}
	return math.Float64frombits(uint64(a.reader.Row(i)[0]))
}

// emptyArrays returns an empty array for each name that we read.
func emptyArrays() map[string]*array {
	arrays := map[string]*array{}
	for _, name := range append([]string{sensorTimes, sensorLoads}, keptArrays...) {
		arrays[name] = new(array)
	}
	return arrays
}

func (c *Capture) readJSON(r io.Reader, _ []byte) error {
	j := &capFrameX{Capture: c, in: &io.LimitedReader{R: r}, arrays: emptyArrays()}
	j.stream.reader = newDetailReader()
	j.decoder = json.NewDecoder(j.in)
	j.decoder.UseNumber()
	if err := j.value("", 0); err != nil {
		return err
	}
	if !j.sawRuns {
		return errors.New(`is JSON, but not a CapFrameX capture or a Chrome trace: it has no "Runs", and does not start with "traceEvents"`)
	}
	c.Format = "CapFrameX JSON"
	c.Streams = []*Stream{&j.stream}
	return nil
}

func (j *capFrameX) token() (json.Token, error) {
	j.in.N = maxLine // This limits the size of one token.
	t, err := j.decoder.Token()
	switch {
	case err == nil:
		return t, nil
	case j.in.N == 0:
		return nil, fmt.Errorf("has a value over the limit of 1 MiB, at byte %d", j.decoder.InputOffset())
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errCutShort
	}
	return nil, fmt.Errorf("is not valid JSON at byte %d: %w", j.decoder.InputOffset(), err)
}

// value reads one JSON value, including everything nested in it. path locates the value, as in
// "/runs//capturedata": each key is in lower case after a slash, and an array item has an empty key.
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
	if _, err := j.token(); err != nil || path != run {
		return err
	}
	return j.addRun()
}

const (
	run        = "/runs/"
	runData    = run + "/capturedata"
	frameTimes = "msbetweenpresents"
)

// keptArrays names the arrays that we read. An array's index in this list serves as its column number, so the
// code for tables can read it.
var keptArrays = []string{
	frameTimes, "msbetweendisplaychange", "dropped", "msinpresentapi", "msuntilrendercomplete", "gpuactive", "cpuactive", "animationerror",
	"presentmode", "syncinterval", "allowstearing",
}

func (j *capFrameX) scalar(path string, t json.Token) error {
	text, _ := t.(string)
	if path == "/info/processname" {
		j.stream.Application = text
	}
	if name, ok := strings.CutPrefix(path, "/info/"); ok {
		j.noteFact(name, []byte(text))
	}
	name, isData := strings.CutPrefix(path, runData+"/")
	name, isItem := strings.CutSuffix(name, "/")
	if !isData && isItem {
		name = sensorArray(path)
	}
	if !isItem || j.arrays[name] == nil {
		return nil
	}
	if j.arrays[name].numbers.Len() >= maxFrames {
		return fmt.Errorf("is past the limit of %d frames; split it", maxFrames)
	}
	value, ok := new(numbers).parse(fmt.Append(nil, t))
	switch {
	case t == true:
		value = 1
	case t == false:
		value = 0
	case !ok:
		value = math.NaN()
	}
	if name == frameTimes {
		j.values++
		if !ok || !isFrameTime(value) {
			j.skip("value %d of MsBetweenPresents: %.40q is not a frame time", j.values, fmt.Sprint(t))
			value = math.NaN()
		}
	}
	j.arrays[name].add(value)
	return nil
}

// CapFrameX reads the GPU's load from a sensor, a few times a second.
const sensorTimes, sensorLoads = "sensor times", "sensor loads"

// sensorArray returns the name under which a sensor's value is kept, or "".
func sensorArray(path string) string {
	switch sensor, isSensor := strings.CutPrefix(path, run+"/sensordata"); {
	case !isSensor:
	case sensor == "/measuretime/" || sensor == "2/measuretime/values/":
		return sensorTimes
	case sensor == "/gpuusage/" || strings.Contains(sensor, "gpu") && strings.HasSuffix(sensor, "/load/0/values/"):
		return sensorLoads
	}
	return ""
}

// arrayRow presents one index of a run's arrays as a table row.
type arrayRow struct {
	arrays map[string]*array
	index  int
}

func (r arrayRow) text(column int) []byte {
	if column == absent || keptArrays[column] != "presentmode" {
		return nil
	}
	return strconv.AppendFloat(nil, r.number(column), 'f', -1, 64)
}

func (r arrayRow) number(column int) float64 {
	if column == absent {
		return math.NaN()
	}
	return r.arrays[keptArrays[column]].at(r.index)
}

func (j *capFrameX) addRun() error {
	defer func() { j.arrays = emptyArrays() }()
	columns := findDetail(func(spellings ...string) int {
		// CapFrameX fills an array that it did not measure with zeros.
		return slices.IndexFunc(keptArrays, func(name string) bool {
			return slices.Contains(spellings, name) && j.arrays[name].hasNonZero
		})
	})
	times, loads := j.arrays[sensorTimes], j.arrays[sensorLoads]
	// With the loads of two GPUs, it is not known which one drew the game.
	hasLoads := loads.numbers.Len() == times.numbers.Len()
	var reading int
	var elapsedS float64
	for i := range j.arrays[frameTimes].numbers.Len() {
		ms := j.arrays[frameTimes].at(i)
		if math.IsNaN(ms) {
			continue
		}
		d := detail{shown: unknown, animationError: unknown, cpu: unknown, gpu: unknown}
		if columns != nil {
			d, _, _ = j.stream.reader.read(columns, arrayRow{j.arrays, i}, ms)
			j.stream.cpuIsOutsidePresent = columns.cpuIsOutsidePresent
			j.stream.gpuIsLag = columns.gpuIsLag
		}
		elapsedS += ms / 1000
		for times.at(reading) < elapsedS && reading+1 < times.numbers.Len() {
			reading++
		}
		if hasLoads {
			d.gpuLoad = percentage(loads.at(reading))
		}
		j.stream.keepDetail(d)
		if err := j.add(&j.stream, ms); err != nil {
			return err
		}
	}
	for _, a := range j.arrays {
		if err := a.numbers.Err(); err != nil {
			return err
		}
	}
	return nil
}
