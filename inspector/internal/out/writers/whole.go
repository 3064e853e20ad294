package writers

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// WriteFile is like Write, for data that is already in memory.
func WriteFile(path string, data []byte, replace bool) error {
	return Write(path, replace, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Write writes a file atomically, and creates its folder if needed. It follows a symbolic link, and keeps the mode of the file
// that it replaces. If the file exists and replace is false, the error wraps fs.ErrExist.
func Write(path string, replace bool, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil && !replace {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	path = followLinks(path)
	old, err := os.Stat(path)
	replacing := err == nil
	if replacing && !old.Mode().IsRegular() {
		return fmt.Errorf("%s: is not a regular file", path)
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, newFolderMode); err != nil {
		return err
	}
	// os.CreateTemp is not used, because it always gives mode 0600, whatever the umask.
	tempPath := filepath.Join(folder, ".loopscope-"+rand.Text())
	var temp *os.File
	if replacing {
		temp, err = createWithMode(tempPath, old.Mode())
	} else {
		temp, err = os.OpenFile(tempPath, createOnlyFlags, newFileMode)
	}
	if err == nil {
		err = cmp.Or(write(temp), temp.Sync(), temp.Close())
	}
	if err == nil {
		err = atomic.ReplaceFile(tempPath, path)
	}
	if err != nil {
		_ = os.Remove(tempPath)
	}
	cause, ok := errors.AsType[*os.PathError](err)
	if !ok || cause.Path != tempPath {
		return err
	}
	if replacing {
		return withOldFileKept(cannotWrite(path, err))
	}
	return cannotWrite(path, err)
}

// createWithMode makes a new file with exactly this mode, whatever the umask.
func createWithMode(path string, mode fs.FileMode) (*os.File, error) {
	file, err := os.OpenFile(path, createOnlyFlags, mode.Perm())
	if err == nil {
		_ = file.Chmod(mode) // A file system that has no modes, such as FAT, may refuse this.
	}
	return file, err
}

// cannotWrite makes an error with the name that the user gave, in place of the path of a temporary file.
func cannotWrite(name string, err error) error {
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}
