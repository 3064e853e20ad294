package web

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const indexFile = "index.html"

// Page is a game as the user names it: a file in a folder that we serve, or an
// address that somebody else does.
type Page struct {
	Name string

	folder, file string
	address      *url.URL // It is nil for a file.
}

var (
	webAddress  = regexp.MustCompile(`(?i)^https?://`)
	hostAndPort = regexp.MustCompile(`^(localhost|\d+\.\d+\.\d+\.\d+):\d+([/?#]|$)`)
)

func isHTML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".html" || extension == ".htm"
}

// LooksLikePage reports whether an argument is meant as a page, even one that is not there.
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
		if _, err := os.Stat(filepath.Join(path, indexFile)); err != nil {
			return Page{}, fmt.Errorf("%s: has no %s; name the game's HTML file", argument, indexFile)
		}
		return Page{Name: filepath.Base(path), folder: path, file: indexFile}, nil
	case !isHTML(path):
		return Page{}, fmt.Errorf("%s: is not an HTML file; name the page that loads it", argument)
	}
	page := Page{Name: filepath.Base(path), folder: filepath.Dir(path), file: filepath.Base(path)}
	if page.file == indexFile {
		page.Name = filepath.Base(page.folder)
	}
	return page, nil
}

// Location is what FindPage takes to find the page again, from any working folder.
func (p Page) Location() string {
	switch {
	case !p.IsFile():
		return p.address.String()
	case p.file == indexFile:
		return p.folder
	}
	return filepath.Join(p.folder, p.file)
}

// IsFile reports whether we serve the page ourselves.
func (p Page) IsFile() bool { return p.address == nil }

// open returns the page's address, and its server if that is ours. If script is
// not empty, a page that we serve gets it as its first script.
func (p Page) open(script string) (address string, s *server, err error) {
	if !p.IsFile() {
		return p.address.String(), nil, nil
	}
	if s, err = serveFolder(p.folder, script); err != nil {
		return "", nil, err
	}
	return s.origin + "/" + url.PathEscape(p.file), s, nil
}
