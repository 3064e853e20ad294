package writers

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/natefinch/atomic"
)

// asideLetters random letters give a billion names, so that no run takes one that a killed run left.
const asideLetters = 6

// oldFile is a file that a run replaces. The run writes under the real name from
// its first frame, so that its file can be followed, and is there after kill -9.
// The old file waits under another name, until the new one is whole or has failed.
type oldFile struct {
	path      string // Links have been followed.
	asidePath string
	mode      fs.FileMode
}

// moveAside returns nil if the file is to be written in place. That is so if it
// is missing or empty, or if it cannot be moved, as in a read-only folder.
func moveAside(path string) (*oldFile, error) {
	path = followLinks(path)
	info, err := os.Lstat(path)
	hasContent := err == nil && info.Mode().IsRegular() && info.Size() > 0
	if !hasContent || isOurOwnOutput(info) {
		return nil, nil
	}
	old := &oldFile{path: path, asidePath: path + ".old-" + rand.Text()[:asideLetters], mode: info.Mode()}
	err = os.Rename(path, old.asidePath)
	if err == nil {
		return old, nil
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return nil, withOldFileKept(errors.Unwrap(err))
	}
	return nil, nil
}

// isOurOwnOutput is true of a log that /dev/stdout leads to. Whoever has it open would lose it if it moved.
func isOurOwnOutput(info fs.FileInfo) bool {
	for _, output := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := output.Stat(); err == nil && os.SameFile(info, own) {
			return true
		}
	}
	return false
}

// remove does nothing for a nil file.
func (o *oldFile) remove() {
	if o != nil {
		_ = os.Remove(o.asidePath) // At worst it stays beside the new file.
	}
}

// putBack replaces the new file, which must be closed. It returns the failure
// with word of where the old file is. For a nil file it adds nothing.
func (o *oldFile) putBack(failure error) error {
	if o == nil {
		return failure
	}
	if err := atomic.ReplaceFile(o.asidePath, o.path); err != nil {
		return fmt.Errorf("%w; the old file is now %s", failure, o.asidePath)
	}
	return withOldFileKept(failure)
}

func withOldFileKept(failure error) error {
	return fmt.Errorf("%w; the old file is kept", failure)
}
