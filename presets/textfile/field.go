package textfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/loopscope/loopscope/loopcore"
)

// Field is one key of a TOML table, and its value.
type Field struct {
	Key   string // This is in lower case, with _ for -.
	Raw   string // This is the key as the file spells it.
	Value any

	doc  *document
	path string
}

// Each visits the fields of a table in the order of the file, and stops at an error.
func (f Field) Each(visit func(Field) error) error {
	values, ok := f.Value.(map[string]any)
	if !ok {
		return f.Errorf("%s must be a table of keys", f.Key)
	}
	lineOf := func(raw string) int { return f.doc.line(f.path + "/" + raw) }
	raws := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(
			cmp.Compare(rank(a), rank(b)),
			cmp.Compare(lineOf(a), lineOf(b)),
			cmp.Compare(a, b),
		)
	})
	seen := map[string]bool{}
	for _, raw := range raws {
		inner := Field{doc: f.doc, path: f.path + "/" + raw, Key: loopcore.NormalName(raw), Raw: raw, Value: values[raw]}
		if seen[inner.Key] {
			return inner.Errorf("%.40q is given twice", inner.Key)
		}
		seen[inner.Key] = true
		if err := visit(inner); err != nil {
			return err
		}
	}
	return nil
}

// rank sorts the key "from" first. It copies another page, which the other keys must then override.
func rank(key string) int {
	if loopcore.NormalName(key) == "from" {
		return 0
	}
	return 1
}

// Line returns the field's line number, from 1.
func (f Field) Line() int { return f.doc.line(f.path) }

// Errorf returns an error that starts with the file and the line.
func (f Field) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", f.doc.name, f.Line(), fmt.Errorf(format, args...))
}

// Text returns a string or a number as text, so that quotes make no difference.
func (f Field) Text() (string, error) {
	switch v := f.Value.(type) {
	case string:
		return v, nil
	case int64:
		return strconv.FormatInt(v, 10), nil
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), nil
	case bool:
		return strconv.FormatBool(v), nil
	}
	return "", f.Errorf("%.40q takes one number or text, not a list, table or date", f.Key)
}

// Items returns a list's items, or a lone value as a list of one.
func (f Field) Items() []Field {
	list, ok := f.Value.([]any)
	if !ok {
		return []Field{f}
	}
	items := make([]Field, len(list))
	for i, v := range list {
		items[i] = Field{doc: f.doc, path: f.path + "/" + strconv.Itoa(i), Key: f.Key, Raw: f.Raw, Value: v}
	}
	return items
}

// Texts returns the Text of each of the Items.
func (f Field) Texts() (texts []string, err error) {
	for _, item := range f.Items() {
		text, err := item.Text()
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}
