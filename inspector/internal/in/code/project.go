package code

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var sourceExtension = regexp.MustCompile(`\.[cm]?[jt]sx?$`)

// findOnDisk returns a source's path within its project, and its text. It tries several paths, because bundlers use
// different base folders. If the source map includes the text, a file matches only if its text is the same.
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

// FindSource returns the absolute path of a File.Path, which is relative to the served folder or to its project's
// folder.
func FindSource(served, file string) (path string, ok bool) {
	for _, folder := range foldersUpToProject(served) {
		if _, err := readWithin(folder, file); err == nil {
			path, err := filepath.Abs(filepath.Join(folder, filepath.FromSlash(file)))
			return path, err == nil
		}
	}
	return "", false
}

// projectMarks are the files that mark the top folder of a project.
var projectMarks = []string{"package.json", "tsconfig.json", ".git"}

// mostLevels is how many folders are searched, including the served folder. A build is rarely deeper in its
// project.
const mostLevels = 3

// foldersUpToProject lists the served folder and its parents, up to the project's top folder. With no project, it
// lists only the served folder, because a source map can name any file.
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

// readWithin reads a regular file inside a folder. It follows no symbolic link out of the folder.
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
