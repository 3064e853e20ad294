package output

import (
	"cmp"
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
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode(); !mode.IsRegular() {
			return fmt.Errorf("%s: is not a regular file", path)
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".loopscope-")
	if err != nil {
		return cannotWrite(path, err)
	}
	if err = cmp.Or(write(temp), temp.Sync(), temp.Close(), os.Chmod(temp.Name(), mode)); err == nil {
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
