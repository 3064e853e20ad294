package code

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

// largestScript, in bytes, is twice the largest engine's unminified build. Parsing takes about 50 times a script's size in memory.
const largestScript = 24 << 20

// Script is a script or a page, as the browser gets it.
type Script struct {
	// Served is the file without the patch. Text is its text with the patch applied.
	Served *File
	Text   string
	// Order numbers the scripts by when a page first requested them.
	Order int

	isPage  bool
	catalog *Catalog
	patch   []Edit
	origins *origins

	watch      sync.Once
	insertions []insertion
	watched    string
	err        error
	ownTerms   []*Site

	findKeys sync.Once
	keyWords []string
}

// OwnTerms lists the script's terms that are not in library code.
func (s *Script) OwnTerms() []*Site {
	_, _ = s.Watched() // A part that cannot be parsed has none.
	return s.ownTerms
}

// Watched returns the text with hooks inserted. On an error, the text is still usable, but a part of it has no
// hooks.
func (s *Script) Watched() (string, error) {
	s.watch.Do(func() {
		for _, part := range s.parts() {
			s.err = cmp.Or(s.err, s.findSites(part))
		}
		s.watched = withInsertions(s.Text, s.insertions)
		s.insertions = nil
	})
	return s.watched, s.err
}

func (s *Script) findSites(part Span) (err error) {
	if part.End-part.Start > largestScript {
		return fmt.Errorf("it is over the limit of %d MiB", largestScript>>20)
	}
	before := len(s.insertions)
	defer func() {
		// The parser calls itself a work in progress. A panic on one unusual script must not end the check.
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the parser failed: %v", failure)
		}
		if err != nil {
			s.insertions = s.insertions[:before]
		}
	}()
	t, err := parse(s.Text, part)
	if err != nil {
		return err
	}
	(&finder{tree: t, script: s}).findAll()
	for _, each := range s.insertions[before:] {
		if each.at < part.Start || each.at > part.End {
			return errors.New("the parser gave a place outside the script")
		}
	}
	return t.err
}

func (s *Script) parts() []Span {
	if s.isPage {
		return scriptsIn(s.Text)
	}
	return []Span{{len(s.Text) - len(strings.TrimPrefix(s.Text, byteOrderMark)), len(s.Text)}}
}

// partAt returns the span of the script that contains an offset. An HTML page can have several scripts.
func (s *Script) partAt(offset int) Span {
	for _, part := range s.parts() {
		if part.Has(offset) {
			return part
		}
	}
	return Span{0, len(s.Text)}
}

var scriptTypes = []string{"", "module", "text/javascript", "application/javascript"}

// scriptsIn finds the JavaScript in a page.
func scriptsIn(page string) (parts []Span) {
	tokens := html.NewTokenizer(strings.NewReader(page))
	var at int
	var isInScript bool
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		part := Span{at, at + len(tokens.Raw())}
		at = part.End
		if kind == html.TextToken && isInScript {
			// Old pages hide their script from older browsers with "<!--", which counts as a comment of one line.
			part.Start += len(oldComment.FindString(page[part.Start:part.End]))
			parts = append(parts, part)
		}
		isInScript = kind == html.StartTagToken && runsItsText(tokens.Token())
	}
	return parts
}

var oldComment = regexp.MustCompile(`^\s*<!--.*\n`)

func runsItsText(tag html.Token) bool {
	return tag.Data == "script" && !slices.ContainsFunc(tag.Attr, func(a html.Attribute) bool {
		return a.Key == "src" || a.Key == "type" && !slices.Contains(scriptTypes, strings.ToLower(strings.TrimSpace(a.Val)))
	})
}

// PlaceAt maps an offset in s.Text to the author's source.
func (s *Script) PlaceAt(offset int) Place { return s.origins.placeAt(offsetBefore(offset, s.patch)) }

// IsMapped reports whether a source map leads from the script to other files.
func (s *Script) IsMapped() bool { return s.origins.sourceMap() != nil }

func (s *Script) isLibraryAt(offset int) bool {
	_, edit := editAt(offset, s.patch)
	return s.Served.IsLibrary || edit.isOurCode || s.PlaceAt(offset).File.IsLibrary
}

var word = regexp.MustCompile(`^[\p{L}\p{N}_$]+`)

// WordAt is the author's own name for the variable at an offset.
func (s *Script) WordAt(offset int) string {
	own := word.FindString(s.Text[offset:])
	if s.Served.IsLibrary || !s.IsMapped() {
		return own
	}
	place := s.PlaceAt(offset)
	return cmp.Or(word.FindString(place.File.Text[place.Offset:]), own)
}
