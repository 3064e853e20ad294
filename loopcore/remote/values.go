package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// The types in this file accept JSON as the libraries of other languages write it.

// whole is an optional integer. Many languages have only floats, so a number with a fraction is rounded.
type optionalInt struct {
	value int64
	given bool
}

func (w optionalInt) nanoseconds() time.Duration { return time.Duration(w.value) }

// int32 returns the nearest value that fits in 32 bits, so that a larger one
// fails a later check and does not wrap round.
func (w optionalInt) int32() int32 { return int32(min(max(w.value, math.MinInt32), math.MaxInt32)) }

func (w *optionalInt) UnmarshalJSON(data []byte) error {
	text := string(data)
	if text == "null" {
		return nil
	}
	if exact, err := strconv.ParseInt(text, 10, 64); err == nil {
		*w = optionalInt{exact, true}
		return nil
	}
	near, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Abs(near) >= math.MaxInt64 {
		return wrongType[int64](data)
	}
	*w = optionalInt{int64(math.Round(near)), true}
	return nil
}

// anyNumber is a float that may be NaN or infinite. JSON has no such numbers, so they are the strings
// "NaN", "+Inf" and "-Inf". It also reads true as 1, and false as 0.
type anyNumber float64

func (n anyNumber) MarshalJSON() ([]byte, error) {
	text := strconv.FormatFloat(float64(n), 'g', -1, 64)
	if !finite(float64(n)) {
		text = strconv.Quote(text)
	}
	return []byte(text), nil
}

func (n *anyNumber) UnmarshalJSON(data []byte) error {
	text := strings.Trim(string(data), `"`)
	switch text {
	case "null": // JSON.stringify writes NaN as null.
		text = "NaN"
	case "true":
		text = "1"
	case "false":
		text = "0"
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return wrongType[float64](data)
	}
	*n = anyNumber(value)
	return nil
}

// settingText is a setting's value, given as a string or as a number.
type settingText string

func (s *settingText) UnmarshalJSON(data []byte) error {
	var number float64
	if json.Unmarshal(data, &number) == nil {
		*s = settingText(strconv.FormatFloat(number, 'f', -1, 64))
		return nil
	}
	if json.Unmarshal(data, (*string)(s)) != nil {
		// Keep any other JSON value as text, because its key may come from a later release. If we know the
		// key, parsing the text fails later.
		*s = settingText(data)
	}
	return nil
}

// anyList is an array of any length. Lua writes an empty one as {}.
type anyList[T any] []T

func (l *anyList[T]) UnmarshalJSON(data []byte) error {
	if isEmpty(data) {
		*l = anyList[T]{}
		return nil
	}
	return json.Unmarshal(data, (*[]T)(l))
}

// mostListItems limits the items in an array. It equals the most events that a recording keeps for one frame,
// and no other array needs as many. A limit is needed because 3 bytes of JSON can take 100 bytes once
// decoded.
const mostListItems = 1 << 17

// list is an array of at most mostListItems items.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	if isOverlong(data) {
		return wrongType[overlongList](data)
	}
	return (*anyList[T])(l).UnmarshalJSON(data)
}

// overlongList marks the error for a list that is over its limit.
type overlongList struct{}

// unreadItem has size zero. Decoding into a slice of them counts an array's items without using memory.
type unreadItem struct{}

func (*unreadItem) UnmarshalJSON([]byte) error { return nil }

func isOverlong(data []byte) bool {
	if bytes.Count(data, []byte(",")) < mostListItems {
		return false
	}
	var items []unreadItem
	return json.Unmarshal(data, &items) == nil && len(items) > mostListItems
}

// settingsObject is settings by key. Some libraries write an empty one as [].
type settingsObject map[string]settingText

func (o *settingsObject) UnmarshalJSON(data []byte) error {
	if isEmpty(data) {
		return nil
	}
	return json.Unmarshal(data, (*map[string]settingText)(o))
}

// isEmpty reports whether a JSON value is an array or an object with nothing in it.
func isEmpty(data []byte) bool {
	for _, b := range data[1:] {
		if !strings.ContainsRune(" \t\r\n]}", rune(b)) {
			return false
		}
	}
	return data[0] == '[' || data[0] == '{'
}

// wrongType returns an UnmarshalTypeError, because encoding/json adds the field's name to that type of error.
func wrongType[Wanted any](data []byte) error {
	return &json.UnmarshalTypeError{Value: fmt.Sprintf("%.24s", data), Type: reflect.TypeFor[Wanted]()}
}

// unmarshal is json.Unmarshal, with errors for a reader who knows no Go.
func unmarshal(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is not JSON at byte %d: %w", syntax.Offset, err)
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	if wrong.Field == "" {
		return errors.New("it must be a JSON object")
	}
	if wrong.Type == reflect.TypeFor[overlongList]() {
		return fmt.Errorf("%s is over the limit of %d items", wrong.Field, mostListItems)
	}
	return fmt.Errorf("%s must be %s (got %s)", wrong.Field, describeType(wrong.Type), wrong.Value)
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Int64:
		return "a number that fits 64 bits"
	default:
		return "a number"
	}
}
