//go:build !windows

package spool

import "os"

// namelessFile returns a temporary file that is deleted when it is closed, or when the process exits.
func namelessFile() (*os.File, error) {
	file, err := os.CreateTemp("", "loopscope-frames-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
