package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/presets/textfile"
)

// mostLevels is how many folders are searched: the served folder and two above it. Build output is seldom deeper in its
// project.
const mostLevels = 3

// upFrom lists a folder and its nearest parents, mostLevels in all.
func upFrom(folder string) (folders []string) {
	for range mostLevels {
		folders = append(folders, folder)
		folder = filepath.Dir(folder)
	}
	return folders
}

// absolute returns the absolute path. If the working folder was deleted, it returns the path unchanged.
func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

// relative returns a path relative to a folder, with forward slashes. A path on another drive is not made relative.
func relative(folder, path string) string {
	short, _ := filepath.Rel(absolute(folder), absolute(path))
	return filepath.ToSlash(cmp.Or(short, path))
}

// sourceFolders lists the folders that the paths in a check's result may be relative to. They are the served folder,
// its parents (which a source map can point into), and home, where a dev server was probably started.
func sourceFolders(page, root, home string) []string {
	switch found, _ := web.FindPage(page); {
	case root != "":
		return append(upFrom(absolute(root)), absolute(home))
	case found.Root() != "":
		return append(upFrom(found.Root()), absolute(home))
	}
	return []string{absolute(home)}
}

// spellingsOf returns every path by which a check may name a file. The user may have written it relative to
// loopscope.toml, or copied it from a check's output.
func (p *Project) spellingsOf(file string) []string {
	spellings := []string{path.Clean(strings.ReplaceAll(file, `\`, "/"))}
	for _, folder := range sourceFolders(p.Page, p.Root, p.folder()) {
		if short := relative(folder, p.pathOf(file)); filepath.IsLocal(short) && !slices.Contains(spellings, short) {
			spellings = append(spellings, short)
		}
	}
	return spellings
}

// FindSource finds the source file that contains a reported line, and returns its absolute path and its text. page is
// the PAGE argument of the check. root may be empty. home is the project's folder, or the working folder.
func FindSource(line lines.Diagnostic, page, root, home string) (whole, text string, ok bool) {
	// The path comes from the game and is not trusted, so it must not lead out of these folders.
	if !filepath.IsLocal(line.File) {
		return "", "", false
	}
	// For a minified file, Code is only part of a line. So search for the text instead of comparing whole lines.
	firstLine, _, _ := strings.Cut(line.Code, "\n")
	for _, folder := range sourceFolders(page, root, home) {
		whole = filepath.Join(folder, line.File)
		if info, err := os.Stat(whole); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if data, err := os.ReadFile(whole); err == nil && strings.Contains(string(textfile.ToUTF8(data)), firstLine) {
			return whole, string(data), true
		}
	}
	return "", "", false
}

// Locate returns the game's project file, which may not be there yet.
func Locate(g game.Game) *File {
	start := absolute(g.Command.Dir)
	home := start
	if g.Page != nil && g.Page.IsFile() {
		start = g.Page.Root()
		home = homeOf(start)
	}
	for _, folder := range append(upFrom(start), absolute(".")) {
		file := &File{path: filepath.Join(folder, FileName), game: g}
		p, err := Load(context.Background(), file.path)
		// A file that fails to load may still be this game's. Use it, instead of creating a second file.
		isUnreadable := err != nil && !errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(start, folder)
		if isUnreadable || err == nil && p.isFor(g) {
			return file
		}
	}
	return &File{path: filepath.Join(home, FileName), game: g}
}

// buildFolder matches the usual names of a folder that a build empties, or that is published whole.
var buildFolder = regexp.MustCompile(`(?i)^(dist|builds?|_?site|\.?out(put)?|public|www|exports?|target|bin|release)([-_.].*)?$`)

// homeOf chooses the folder for a new project file, given the one that is served.
func homeOf(served string) string {
	has := func(folder, name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	}
	var isInBuild bool
	for _, folder := range upFrom(served) {
		switch isRepository := has(folder, ".git"); {
		case buildFolder.MatchString(filepath.Base(folder)) && !isRepository:
			isInBuild = true
		case has(folder, "package.json") || isInBuild && isRepository:
			return folder
		case isRepository:
			return served // The repository may hold several games, so the file stays with this one.
		case isInBuild && folder == filepath.Dir(served):
			return folder
		}
	}
	return served
}

// isFor reports whether the project is for this game. A dev server's address matches any page, because the server
// probably serves the source of that build.
func (p *Project) isFor(g game.Game) bool {
	if g.Page == nil {
		return len(p.Command.Args) > 0 && filepath.Base(p.Command.Args[0]) == filepath.Base(g.Command.Args[0])
	}
	if p.Page == "" {
		return false
	}
	if !g.Page.IsFile() || web.IsAddress(p.Page) {
		return true
	}
	page, err := web.FindPage(p.Page)
	return err == nil && page.Path() == g.Page.Path()
}
