//go:build !windows

package spool

import "os"

// namelessFile returns a temporary file that is gone once it is closed, or we are.
func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "loopscope-frames-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
