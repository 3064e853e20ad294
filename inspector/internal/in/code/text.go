package code

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// File is a text with a name: a script as it is served, or a source that a map leads to.
type File struct {
	// Path is relative to the served folder. For a source found through a source map, it may be relative to the
	// project's folder.
	Path string
	// Text is empty if a source map names the file but the file cannot be found.
	Text      string
	IsLibrary bool

	lineStarts []int
	// wide lists the non-ASCII characters. It converts byte offsets to UTF-16 columns, which browsers and source
	// maps use.
	wide []wideCharacter
}

type wideCharacter struct{ end, extraSoFar int }

const byteOrderMark = "\ufeff"

func newFile(path, text string) *File {
	f := &File{Path: path, Text: text, lineStarts: []int{len(text) - len(strings.TrimPrefix(text, byteOrderMark))}}
	var extra int
	for at := 0; at < len(text); {
		character, size := utf8.DecodeRuneInString(text[at:])
		at += size
		if character == '\n' {
			f.lineStarts = append(f.lineStarts, at)
		} else if size > 1 {
			extra += size - utf16.RuneLen(character)
			f.wide = append(f.wide, wideCharacter{end: at, extraSoFar: extra})
		}
	}
	return f
}

// units is the length in UTF-16 of the text before an offset.
func (f *File) units(offset int) int {
	passed := sort.Search(len(f.wide), func(i int) bool { return f.wide[i].end > offset })
	if passed == 0 {
		return offset
	}
	return offset - f.wide[passed-1].extraSoFar
}

// position returns a line that counts from 1 and a column that counts from 0, as source maps have them.
func (f *File) position(offset int) (line, column int) {
	line = max(sort.SearchInts(f.lineStarts, offset+1), 1)
	return line, max(f.units(offset)-f.units(f.lineStarts[line-1]), 0)
}

// offset is the reverse of position. It stays within the line, and is false if there is no such line.
func (f *File) offset(line, column int) (offset int, ok bool) {
	if line < 1 || line > len(f.lineStarts) {
		return 0, false
	}
	whole := f.lineAt(f.lineStarts[line-1])
	wanted := f.units(whole.Start) + column
	passed := sort.Search(len(f.wide), func(i int) bool { return f.wide[i].end-f.wide[i].extraSoFar > wanted })
	offset = wanted
	if passed > 0 {
		offset += f.wide[passed-1].extraSoFar
	}
	return min(max(offset, whole.Start), whole.End), true
}

// lineAt is the line that holds an offset, without its ending.
func (f *File) lineAt(offset int) Span {
	line, _ := f.position(offset)
	whole := Span{f.lineStarts[line-1], len(f.Text)}
	if line < len(f.lineStarts) {
		whole.End = f.lineStarts[line] - 1
	}
	whole.End = whole.Start + len(strings.TrimSuffix(f.Text[whole.Start:whole.End], "\r"))
	return whole
}

// Edit puts new text in place of a span of a file.
type Edit struct {
	File *File
	Span
	New string
	// isOurCode is set for helper code that a patch adds. That code is not judged as the author's.
	isOurCode bool
}

func (f *File) insertion(at int, text string) Edit {
	return Edit{File: f, Span: Span{at, at}, New: text}
}

// sortedEdits sorts edits by offset, and keeps the order of edits at the same offset. It drops duplicates, and
// edits that overlap an earlier edit.
func sortedEdits(edits []Edit) (kept []Edit) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	for _, e := range edits {
		if last := len(kept) - 1; last < 0 || e.Start >= kept[last].End && !slices.Contains(kept, e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// Edited returns the text of a span, with the edits inside that span applied.
func (f *File) Edited(part Span, edits []Edit) string {
	var text strings.Builder
	copied := part.Start
	for _, e := range sortedEdits(f.own(edits)) {
		if e.Start >= part.Start && e.End <= part.End {
			text.WriteString(f.Text[copied:e.Start] + e.New)
			copied = e.End
		}
	}
	return text.String() + f.Text[copied:part.End]
}

// own returns the edits for this file. It compares paths and texts, not pointers, so that a patch from one catalog
// works with another.
func (f *File) own(edits []Edit) []Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e Edit) bool { return e.File.Path != f.Path || e.File.Text != f.Text })
}

// offsetBefore maps an offset in the edited text back to the original text. An offset inside inserted text maps to
// the start of that edit.
func offsetBefore(offset int, sorted []Edit) int {
	offset, _ = editAt(offset, sorted)
	return offset
}

// editAt is like offsetBefore. It also returns the edit whose new text contains the offset, or a zero Edit.
func editAt(offset int, sorted []Edit) (before int, within Edit) {
	for _, e := range sorted {
		switch {
		case offset < e.Start:
			return offset, Edit{}
		case offset < e.Start+len(e.New):
			return e.Start, e
		}
		// Undo this edit's shift, because the later edits have offsets in the original text.
		offset -= len(e.New) - (e.End - e.Start)
	}
	return offset, Edit{}
}
