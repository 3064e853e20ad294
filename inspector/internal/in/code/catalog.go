package code

import (
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
)

// Catalog holds the scripts of one game, so that a site has the same ID in every run. It is safe for concurrent
// use.
type Catalog struct {
	options Options

	mu      sync.Mutex
	origins map[servedKey]*origins
	scripts map[scriptKey]*Script
	sites   []*Site
	sources map[servedKey]*File
	// byAddress maps the URL of each script seen in a stack trace to its *origins.
	byAddress sync.Map
}

// Options says where a game's files are.
type Options struct {
	// Page is the URL of the game's page. Index is the page's file name, if that URL ends in "/".
	Page, Index string
	// Fetch gets a file from the page's own server.
	Fetch func(address string) (string, error)
	// Folder is the served folder, or empty. If it is set, the sources that a source map names are searched for
	// there, and in its parents within the project.
	Folder string
}

type servedKey struct{ path, text string }

type scriptKey struct {
	served *File
	text   string
}

// NewCatalog returns an empty catalog. It reads files only when they are needed.
func NewCatalog(o Options) *Catalog {
	return &Catalog{options: o, origins: map[servedKey]*origins{}, scripts: map[scriptKey]*Script{}, sources: map[servedKey]*File{}}
}

// Script returns the Script for a file that the browser has fetched, with the patch's edits for that file applied.
func (c *Catalog) Script(address, text string, isPage bool, patch []Edit) *Script {
	o := c.originsOf(address, text)
	own := sortedEdits(o.served.own(patch))
	key := scriptKey{o.served, text}
	if len(own) > 0 {
		key.text = o.served.Edited(Span{0, len(text)}, own)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.scripts[key] == nil {
		c.scripts[key] = &Script{Served: o.served, Text: key.text, Order: len(c.scripts), isPage: isPage, catalog: c, patch: own, origins: o}
	}
	return c.scripts[key]
}

func (c *Catalog) originsOf(address, text string) *origins {
	key := servedKey{c.pathOf(address), text}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.origins[key] == nil {
		served := newFile(key.path, text)
		served.IsLibrary = c.isLibrary(address)
		c.origins[key] = newOrigins(c, address, served)
	}
	return c.origins[key]
}

func (c *Catalog) register(site *Site) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sites = append(c.sites, site)
	site.ID = len(c.sites)
}

// Site returns nil if no site has the ID.
func (c *Catalog) Site(id int) *Site {
	c.mu.Lock()
	defer c.mu.Unlock()
	if id < 1 || id > len(c.sites) {
		return nil
	}
	return c.sites[id-1]
}

// pathOf is a file's path from the root of its server.
func (c *Catalog) pathOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	file := strings.TrimPrefix(parsed.Path, "/")
	if file == "" || strings.HasSuffix(file, "/") {
		return file + c.options.Index
	}
	return file
}

func (c *Catalog) isOwnHost(address string) bool {
	page, errPage := url.Parse(c.options.Page)
	other, errOther := url.Parse(address)
	return errPage == nil && errOther == nil && page.Host == other.Host
}

var (
	libraryFolder = regexp.MustCompile(`(^|/)(node_modules|bower_components|vendors?|third[-_]?party|libs|@vite|\.vite|\(?webpack\)?)/`)
	engineName    = regexp.MustCompile(`(?i)^(phaser|pixi|three|p5|matter|planck|cannon|box2d|babylon|kaplay|kaboom|excalibur|melonjs|` +
		`createjs|easeljs|gsap|tween|howler|jquery|lodash|underscore|react(-dom)?|stats|fpsmeter|dat\.gui)([.-](v?\d[\d.]*|r\d+|min|module|core|esm|cjs|dev|development|production|arcade-physics))*\.m?js$`)
	gameName = regexp.MustCompile(`(?i)game|main|app|index|bundle|script`)
)

// isLibrary guesses from a script's URL whether it is an engine or a library, and not the game's own code.
func (c *Catalog) isLibrary(address string) bool {
	return !c.isOwnHost(address) || isLibraryPath(c.pathOf(address))
}

func isLibraryPath(file string) bool {
	name := path.Base(file)
	return libraryFolder.MatchString(file) || engineName.MatchString(name) || strings.HasSuffix(name, ".min.js") && !gameName.MatchString(name)
}
