package code

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var sourceExtension = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

// findOnDisk gives a source the path that it has in its project, as bundlers differ in where they count from.
// A file is taken for it only if it has the same text, where the map holds that.
func (c *Catalog) findOnDisk(file, text string) (foundFile, foundText string) {
	if c.options.Folder == "" || !sourceExtension.MatchString(file) {
		return file, text
	}
	folders := foldersUpToProject(c.options.Folder)
	for rest, hasRest := file, true; hasRest; _, rest, hasRest = strings.Cut(rest, "/") {
		for _, folder := range folders {
			for _, candidate := range []string{rest, "src/" + rest} {
				data, err := readWithin(folder, candidate)
				if err == nil && (data == text || text == "" && candidate == file) {
					return candidate, data
				}
			}
		}
	}
	return file, text
}

// FindSource returns the whole path of a File, which counts from the served folder or from its project's.
func FindSource(served, file string) (path string, ok bool) {
	for _, folder := range foldersUpToProject(served) {
		if _, err := readWithin(folder, file); err == nil {
			path, err := filepath.Abs(filepath.Join(folder, filepath.FromSlash(file)))
			return path, err == nil
		}
	}
	return "", false
}

// projectMarks are what the top folder of a project has in it.
var projectMarks = []string{"package.json", "tsconfig.json", ".git"}

// mostLevels counts the served folder too. A build is seldom deeper than this in its project.
const mostLevels = 3

// foldersUpToProject lists the served folder, and those above it as far as its project's. A source
// map can name any file, so nothing above the served folder is read unless it is in a project.
func foldersUpToProject(served string) (folders []string) {
	folder := served
	for range mostLevels {
		folders = append(folders, folder)
		for _, mark := range projectMarks {
			if _, err := os.Stat(filepath.Join(folder, mark)); err == nil {
				return folders
			}
		}
		folder = filepath.Join(folder, "..")
	}
	return folders[:1]
}

// readWithin follows no link out of the folder, and reads no pipe or device.
func readWithin(folder, file string) (string, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }() // It was only read.
	info, err := root.Stat(file)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > largestScript {
		return "", fs.ErrInvalid
	}
	data, err := root.ReadFile(file)
	return string(data), err
}
