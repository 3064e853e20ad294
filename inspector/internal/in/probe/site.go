package probe

import (
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Site is a place in a game's code. The zero value is a place that is not known.
type Site struct {
	// URL is a script's address or a source file's path. With no Line, it is the path of a program or a library.
	URL          string
	Line, Column int    // These count from 1, and are 0 where they are not known.
	Function     string // The place is in this function, if that is known.
	// Callee is the function that is called there. It stands for a place that has no line.
	Callee string
	// Source is the file's path in its project, where that is known better than the URL tells.
	Source string
}

// File is a script's path from the root of its server, or else the file's own name.
func (s Site) File() string {
	if s.Source != "" {
		return s.Source
	}
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" {
		return path.Base(s.URL)
	}
	file := strings.TrimPrefix(address.Path, "/")
	if file == "" || strings.HasSuffix(file, "/") {
		return file + "index.html"
	}
	return file
}

// String is the place as we print it, such as "src/game.js:12". It is empty if that is not known.
func (s Site) String() string {
	switch {
	case s.Line > 0 && strings.Contains(s.File(), "node_modules/"):
		// Nobody opens an engine's file, and its whole path would fill a table.
		return fmt.Sprintf("%s:%d", path.Base(s.File()), s.Line)
	case s.Line > 0:
		return fmt.Sprintf("%s:%d", s.File(), s.Line)
	case s.Callee != "" && s.URL != "":
		return fmt.Sprintf("a %s call in %s", s.Callee, s.File())
	case s.Callee != "":
		return "a " + s.Callee + " call"
	}
	return ""
}
