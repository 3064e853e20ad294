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

// backupLetters is the length of a backup's random suffix. That gives a billion names, so a run will not reuse a name that a
// killed run left behind.
const backupLetters = 6

// backup is an existing file that a run replaces. The run writes under the real name from its first frame, so that "tail -f"
// works, and the frames survive kill -9. The old file is kept under another name until the new file is complete. If the write
// fails, the old file is restored.
type backup struct {
	path       string // This is the real name, with symbolic links resolved.
	backupPath string
	mode       fs.FileMode
}

// moveToBackup renames an existing file out of the way. It returns nil if the caller should write in place instead. That is the
// case if the file is missing or empty, or cannot be renamed, as in a read-only folder.
func moveToBackup(path string) (*backup, error) {
	path = followLinks(path)
	info, err := os.Lstat(path)
	hasContent := err == nil && info.Mode().IsRegular() && info.Size() > 0
	if !hasContent || isStdoutOrStderr(info) {
		return nil, nil
	}
	old := &backup{path: path, backupPath: path + ".old-" + rand.Text()[:backupLetters], mode: info.Mode()}
	err = os.Rename(path, old.backupPath)
	if err == nil {
		return old, nil
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return nil, withOldFileKept(errors.Unwrap(err))
	}
	return nil, nil
}

// isStdoutOrStderr reports whether this process's output is redirected to the file, as when the path is /dev/stdout. Such a file
// must not be renamed, because the shell still has it open.
func isStdoutOrStderr(info fs.FileInfo) bool {
	for _, output := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := output.Stat(); err == nil && os.SameFile(info, own) {
			return true
		}
	}
	return false
}

// remove deletes the backup. It does nothing if o is nil.
func (o *backup) remove() {
	if o != nil {
		_ = os.Remove(o.backupPath) // If this fails, the backup only stays beside the new file.
	}
}

// restore moves the old file back over the new file, which must be closed. It returns failure, with a note on where the old file
// is. If o is nil, it returns failure unchanged.
func (o *backup) restore(failure error) error {
	if o == nil {
		return failure
	}
	if err := atomic.ReplaceFile(o.backupPath, o.path); err != nil {
		return fmt.Errorf("%w; the old file is now %s", failure, o.backupPath)
	}
	return withOldFileKept(failure)
}

func withOldFileKept(failure error) error {
	return fmt.Errorf("%w; the old file is kept", failure)
}
