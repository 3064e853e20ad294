package presets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/loopscope/loopscope/loopcore"
)

// table is one TOML table of a document.
type table struct {
	doc    *document
	path   string
	values map[string]any
}

// field is one key of a table, and its value.
type field struct {
	doc   *document
	path  string
	key   string // folded: lower case, with _ for -
	raw   string // the key as the file spells it
	value any
}

// each visits the fields in the order of the file, and stops at an error.
func (t table) each(visit func(field) error) error {
	lineOf := func(raw string) int { return t.doc.line(t.path + "/" + raw) }
	raws := slices.SortedFunc(maps.Keys(t.values), func(a, b string) int {
		return cmp.Or(
			cmp.Compare(rank(a), rank(b)),
			cmp.Compare(lineOf(a), lineOf(b)),
			cmp.Compare(a, b),
		)
	})
	seen := map[string]bool{}
	for _, raw := range raws {
		f := field{doc: t.doc, path: t.path + "/" + raw, key: loopcore.NormalName(raw), raw: raw, value: t.values[raw]}
		if seen[f.key] {
			return f.errorf("%.40q is given twice", f.key)
		}
		seen[f.key] = true
		if err := visit(f); err != nil {
			return err
		}
	}
	return nil
}

// rank puts a page's "from" before the keys that change what it brings.
func rank(key string) int {
	if loopcore.NormalName(key) == "from" {
		return 0
	}
	return 1
}

func (f field) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", f.doc.name, f.doc.line(f.path), fmt.Errorf(format, args...))
}

// text returns a string or a number as text, so that quotes make no difference.
func (f field) text() (string, error) {
	switch v := f.value.(type) {
	case string:
		return v, nil
	case int64:
		return strconv.FormatInt(v, 10), nil
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), nil
	case bool:
		return strconv.FormatBool(v), nil
	}
	return "", f.errorf("%.40q takes one number or text, not a list, table or date", f.key)
}

// items returns a list's items, or a lone value as a list of one.
func (f field) items() []field {
	list, ok := f.value.([]any)
	if !ok {
		return []field{f}
	}
	items := make([]field, len(list))
	for i, v := range list {
		items[i] = field{doc: f.doc, path: f.path + "/" + strconv.Itoa(i), key: f.key, raw: f.raw, value: v}
	}
	return items
}

func (f field) texts() (texts []string, err error) {
	for _, item := range f.items() {
		text, err := item.text()
		if err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func (f field) table() (table, error) {
	values, ok := f.value.(map[string]any)
	if !ok {
		return table{}, f.errorf("%s must be a table of keys", f.key)
	}
	return table{doc: f.doc, path: f.path, values: values}, nil
}

// each visits the fields of a field that holds a table.
func (f field) each(visit func(field) error) error {
	t, err := f.table()
	if err != nil {
		return err
	}
	return t.each(visit)
}
