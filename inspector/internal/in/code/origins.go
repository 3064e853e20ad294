package code

import (
	"encoding/base64"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/go-sourcemap/sourcemap"
)

// origins maps a served script to the source files that it was built from.
type origins struct {
	catalog *Catalog
	address string
	served  *File
	// sourceMap returns nil if the script has no readable source map.
	sourceMap func() *sourcemap.Consumer
	sources   sync.Map // The *File of each source, by its name in the map.
}

func newOrigins(c *Catalog, address string, served *File) *origins {
	o := &origins{catalog: c, address: address, served: served}
	o.sourceMap = sync.OnceValue(o.readMap)
	return o
}

var mapComment = regexp.MustCompile(`^//[#@] sourceMappingURL=(\S+)\s*(//.*\s*)*$`)

func (o *origins) readMap() *sourcemap.Consumer {
	// The library panics on a section that has no map. This function then returns nil.
	defer func() { _ = recover() }()
	text := o.served.Text
	at := strings.LastIndex(text, " sourceMappingURL=") - len("//#")
	if at < 0 {
		return nil
	}
	match := mapComment.FindStringSubmatch(text[at:])
	if match == nil {
		return nil
	}
	data, address, err := o.fetchMap(match[1])
	if err != nil {
		return nil
	}
	consumer, err := sourcemap.Parse(address, data)
	if err != nil {
		return nil
	}
	return consumer
}

// fetchMap returns a source map, and the base URL for the sources that it names.
func (o *origins) fetchMap(link string) (data []byte, address string, err error) {
	if _, encoded, isInline := strings.Cut(link, ";base64,"); isInline {
		data, err = base64.StdEncoding.DecodeString(encoded)
		return data, o.address, err
	}
	script, err := url.Parse(o.address)
	if err != nil {
		return nil, "", err
	}
	linked, err := script.Parse(link)
	if err != nil {
		return nil, "", err
	}
	text, err := o.catalog.fetch(linked.String())
	return []byte(text), linked.String(), err
}

// fetch downloads a file, but only from the page's own server. A script could name any URL as its source map.
func (c *Catalog) fetch(address string) (string, error) {
	if !c.isOwnHost(address) {
		return "", fs.ErrPermission
	}
	return c.options.Fetch(address)
}

func (o *origins) placeAt(offset int) Place {
	line, column := o.served.position(offset)
	served := Place{File: o.served, Offset: offset, Line: line, Column: column + 1}
	if o.sourceMap() == nil {
		return served
	}
	name, line, column, ok := o.lookUp(line, column)
	if !ok || name == "" || line < 1 || column < 0 {
		return served
	}
	known, isKnown := o.sources.Load(name)
	if !isKnown {
		known, _ = o.sources.LoadOrStore(name, o.catalog.source(name, o.sourceMap().SourceContent(name)))
	}
	source := known.(*File)
	offset, hasLine := source.offset(line, column)
	// Some maps give no columns. Skip the indent, to point at the line's code.
	if indent := len(source.indentAt(offset)); hasLine && column < indent {
		offset += indent - column
		column = indent
	}
	return Place{File: source, Offset: offset, Line: line, Column: column + 1}
}

func (o *origins) lookUp(line, column int) (name string, sourceLine, sourceColumn int, ok bool) {
	// The library panics on a map that names a source which it does not list.
	defer func() { ok = recover() == nil && ok }()
	name, _, sourceLine, sourceColumn, ok = o.sourceMap().Source(line, column)
	return name, sourceLine, sourceColumn, ok
}

// source returns one File for a source, however many scripts were built from it.
func (c *Catalog) source(name, text string) *File {
	file := name
	if parsed, err := url.Parse(name); err == nil {
		// This drops a prefix such as "webpack://game", and any query.
		file = parsed.Path
	}
	file = strings.TrimPrefix(path.Clean("/"+file), "/")
	isLibrary := isLibraryPath(file) || strings.Contains(name, "://webpack/")
	// A dev server names a package by its whole path on the disk.
	if packages := strings.Index(file, "node_modules/"); packages > 0 {
		file = file[packages:]
	}
	if !isLibrary && text == "" {
		text, _ = c.fetch(name) // If this fails, the file may still be found on disk below.
	}
	if !isLibrary {
		file, text = c.findOnDisk(file, text)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := servedKey{file, text}
	if c.sources[key] == nil {
		c.sources[key] = newFile(file, text)
		c.sources[key].IsLibrary = isLibrary
	}
	return c.sources[key]
}

// PlaceOf maps a stack trace's location to the author's source. The line and column count from 1. It downloads the
// script if needed.
func (c *Catalog) PlaceOf(address string, line, column int) Place {
	o := c.fetched(address)
	if offset, ok := o.served.offset(line, column-1); ok && o.served.Text != "" {
		return o.placeAt(offset)
	}
	return Place{File: o.served, Line: line, Column: column}
}

func (c *Catalog) fetched(address string) *origins {
	known, ok := c.byAddress.Load(address)
	if !ok {
		text, _ := c.fetch(address) // If this fails, locations in the script are left unmapped.
		known, _ = c.byAddress.LoadOrStore(address, c.originsOf(address, text))
	}
	return known.(*origins)
}
