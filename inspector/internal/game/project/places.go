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

// mostLevels counts the served folder too. A build is seldom deeper than this in its project.
const mostLevels = 3

// upFrom lists a folder and the nearest above it.
func upFrom(folder string) (folders []string) {
	for range mostLevels {
		folders = append(folders, folder)
		folder = filepath.Dir(folder)
	}
	return folders
}

// absolute leaves a path as it is if the working folder has been removed.
func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

// relative writes a path from a folder, with slashes. One on another drive stays whole.
func relative(folder, path string) string {
	short, _ := filepath.Rel(absolute(folder), absolute(path))
	return filepath.ToSlash(cmp.Or(short, path))
}

// sourceFolders lists the folders from which a check's paths may count: the one that is
// served, those that a source map can lead to, and the one that a dev server was likely started in.
func sourceFolders(page, root, home string) []string {
	switch found, _ := web.FindPage(page); {
	case root != "":
		return append(upFrom(absolute(root)), absolute(home))
	case found.Root() != "":
		return append(upFrom(found.Root()), absolute(home))
	}
	return []string{absolute(home)}
}

// spellingsOf takes a file's path from the project file, or as a check prints it.
func (p *Project) spellingsOf(file string) []string {
	spellings := []string{path.Clean(strings.ReplaceAll(file, `\`, "/"))}
	for _, folder := range sourceFolders(p.Page, p.Root, p.folder()) {
		if short := relative(folder, p.pathOf(file)); filepath.IsLocal(short) && !slices.Contains(spellings, short) {
			spellings = append(spellings, short)
		}
	}
	return spellings
}

// FindSource returns the whole path of the file that has a line of a page's, and that file's text.
// The page is named as for a check, root may be empty, and home is the project's folder or the working one.
func FindSource(line lines.Diagnostic, page, root, home string) (whole, text string, ok bool) {
	// The path is the game's own text, and must not lead out of these folders.
	if !filepath.IsLocal(line.File) {
		return "", "", false
	}
	// A minified line's code is only a part of it.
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
		// A file with a mistake in it may be the game's, and must not get a second one beside it.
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
			return served // It may hold several games.
		case isInBuild && folder == filepath.Dir(served):
			return folder
		}
	}
	return served
}

// isFor takes a dev server for the same game as any page, since it serves the source of that build.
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
