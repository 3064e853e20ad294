package probe

import (
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Site is a location in a game's code. The zero value means that the location is unknown.
type Site struct {
	// URL is a script's address or a source file's path. With no Line, it is the path of a program or a library.
	URL          string
	Line, Column int    // These count from 1, and are 0 where they are not known.
	Function     string // The place is in this function, if that is known.
	// Callee is the function called at this location. It is shown instead of the line when the line is unknown.
	Callee string
	// Source is the file's path within its project. It is set only when URL does not give that path.
	Source string
}

// File returns the name to show for the file: Source if it is set, else a script's path on its server, else the base
// name.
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

// String formats the site, such as "src/game.js:12". It returns "" for an unknown site.
func (s Site) String() string {
	switch {
	case s.Line > 0 && strings.Contains(s.File(), "node_modules/"):
		// Show only the base name of an engine's file. Nobody opens it, and the full path would be too wide for a
		// table.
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
