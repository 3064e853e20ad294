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

// WriteFile is Write for bytes that are at hand.
func WriteFile(path string, data []byte, replace bool) error {
	return Write(path, replace, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Write writes a whole file or nothing, and makes its folder if need be. It
// follows a link, and keeps the mode of the file that it replaces. Unless
// replace is set, an existing file is an error that is fs.ErrExist.
func Write(path string, replace bool, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil && !replace {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	path = followLinks(path)
	old, err := os.Stat(path)
	replacing := err == nil
	mode := fs.FileMode(newFileMode)
	if replacing {
		if !old.Mode().IsRegular() {
			return fmt.Errorf("%s: is not a regular file", path)
		}
		mode = old.Mode().Perm()
	}
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, newFolderMode); err != nil {
		return err
	}
	// os.CreateTemp takes no mode, so its file would not follow the umask.
	temp, err := os.OpenFile(filepath.Join(folder, ".loopscope-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	err = cmp.Or(write(temp), temp.Sync(), temp.Close())
	if err == nil && replacing {
		err = os.Chmod(temp.Name(), old.Mode()) // The umask may have taken some of it away.
	}
	if err == nil {
		err = atomic.ReplaceFile(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	if cause, ok := errors.AsType[*os.PathError](err); ok && cause.Path == temp.Name() {
		return cannotWrite(path, err)
	}
	return err
}

// cannotWrite names the file as the user knows it.
func cannotWrite(name string, err error) error {
	if cause, ok := errors.AsType[*os.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}
