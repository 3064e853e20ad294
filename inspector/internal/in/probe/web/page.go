package web

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// indexFile is what a folder's page is usually called.
const indexFile = "index.html"

// indexIn returns the name of a folder's page: index.html, or else index.htm. Any letter case matches, because
// files from Windows may be in capitals.
func indexIn(folder fs.FS) (name string, ok bool) {
	entries, _ := fs.ReadDir(folder, ".") // A folder that cannot be read has no page.
	// The names are sorted, so going backwards finds one in lower case first.
	for _, wanted := range []string{indexFile, "index.htm"} {
		for _, entry := range slices.Backward(entries) {
			if strings.EqualFold(entry.Name(), wanted) {
				return entry.Name(), true
			}
		}
	}
	return "", false
}

// Page is a browser game as the user names it. It is either a file in a folder that we serve, or an address on
// another server.
type Page struct {
	Name string

	root string // This folder is served.
	file string // The page's path inside root, with slashes.
	// isFolder is set if the user named the folder. The URL then ends in "/" and not in "index.html", which a page
	// with a router expects.
	isFolder bool
	address  *url.URL // It is nil for a file.
}

var (
	webAddress  = regexp.MustCompile(`(?i)^https?://`)
	hostAndPort = regexp.MustCompile(`^(localhost|\d+\.\d+\.\d+\.\d+):\d+([/?#]|$)`)
)

func isHTML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".html" || extension == ".htm"
}

// LooksLikePage reports whether an argument is meant as a page, even if the page does not exist.
func LooksLikePage(argument string) bool {
	info, err := os.Stat(argument)
	isFolder := err == nil && info.IsDir()
	return isFolder || isHTML(argument) || IsAddress(argument)
}

// IsAddress reports whether an argument is meant as an http address.
func IsAddress(argument string) bool {
	return webAddress.MatchString(argument) || hostAndPort.MatchString(argument)
}

// FindPage takes a folder with an index.html, an HTML file, or an http address.
func FindPage(argument string) (Page, error) {
	if hostAndPort.MatchString(argument) {
		argument = "http://" + argument
	}
	if webAddress.MatchString(argument) {
		address, err := url.Parse(argument)
		if err != nil || address.Host == "" {
			return Page{}, fmt.Errorf("%.80q is not a web address", argument)
		}
		return Page{Name: strings.TrimSuffix(address.Host+address.Path, "/"), address: address}, nil
	}
	path, err := filepath.Abs(argument)
	if err != nil {
		return Page{}, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Page{}, fmt.Errorf("%s: there is no such folder or file", argument)
	case err != nil:
		return Page{}, err
	case info.IsDir():
		index, ok := indexIn(os.DirFS(path))
		if !ok {
			return Page{}, fmt.Errorf("%s: has no %s; name the game's HTML file", argument, indexFile)
		}
		return Page{Name: filepath.Base(path), root: path, file: index, isFolder: true}, nil
	case !isHTML(path):
		return Page{}, fmt.Errorf("%s: is not an HTML file; name the page that loads it", argument)
	}
	page := Page{Name: filepath.Base(path), root: filepath.Dir(path), file: filepath.Base(path)}
	if strings.EqualFold(page.file, indexFile) {
		page.Name = filepath.Base(page.root)
	}
	return page, nil
}

// Location returns an argument for FindPage that finds this page from any working folder.
func (p Page) Location() string {
	switch {
	case !p.IsFile():
		return p.address.String()
	case p.isFolder:
		return filepath.Dir(p.Path())
	}
	return p.Path()
}

// Path returns the path of the HTML file, for a page that we serve.
func (p Page) Path() string { return filepath.Join(p.root, filepath.FromSlash(p.file)) }

// Root is the folder that is served. It is empty for an address.
func (p Page) Root() string { return p.root }

// Under returns the page as it is served from a folder above its own. An empty root changes nothing.
func (p Page) Under(root string) (Page, error) {
	if root == "" {
		return p, nil
	}
	if !p.IsFile() {
		return Page{}, errors.New("--root is for a folder or a file, as an address has its own server")
	}
	folder, err := filepath.Abs(root)
	if info, statErr := os.Stat(folder); err != nil || statErr != nil || !info.IsDir() {
		return Page{}, fmt.Errorf("--root %s: there is no such folder", root)
	}
	file, err := filepath.Rel(folder, p.Path())
	if err != nil || !filepath.IsLocal(file) {
		return Page{}, fmt.Errorf("--root %s: the page %s is not in that folder", root, p.Name)
	}
	p.root = folder
	p.file = filepath.ToSlash(file)
	return p, nil
}

// rootThatHas searches the parents of the served folder for a path that the page failed to load. It returns the
// parent that has the path.
func (p Page) rootThatHas(path string) (root string, ok bool) {
	// A demo or an example is seldom deeper than this in its project.
	const mostLevels = 4
	root = p.root
	for range mostLevels {
		root = filepath.Dir(root)
		if _, err := fs.Stat(os.DirFS(root), strings.TrimPrefix(path, "/")); err == nil {
			return root, true
		}
	}
	return "", false
}

// IsFile reports whether we serve the page ourselves.
func (p Page) IsFile() bool { return p.address == nil }

// open returns the page's address, and its server if that is ours. If script is
// not empty, a page that we serve gets it as its first script.
func (p Page) open(script string) (address string, s *server, err error) {
	if !p.IsFile() {
		return p.address.String(), nil, nil
	}
	if s, err = serveFolder(p.root, script); err != nil {
		return "", nil, err
	}
	opened := url.URL{Path: "/" + p.file}
	if p.isFolder {
		opened.Path = opened.Path[:strings.LastIndex(opened.Path, "/")+1]
	}
	return s.origin + opened.EscapedPath(), s, nil
}
