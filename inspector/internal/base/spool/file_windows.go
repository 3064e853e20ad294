package spool

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// namelessFile returns a temporary file that is deleted when it is closed, or when the process exits. Windows
// cannot unlink an open file, so this uses the delete-on-close flag.
func namelessFile() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "loopscope-frames-"+rand.Text())
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
