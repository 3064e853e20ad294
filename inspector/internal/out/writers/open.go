package writers

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The operating system applies the user's umask to these modes.
const (
	newFileMode   = 0o666
	newFolderMode = 0o777
)

// createOnlyFlags make a file, and fail if there is one already.
const createOnlyFlags = os.O_WRONLY | os.O_CREATE | os.O_EXCL

// target is an output file that has been checked as writable. The file is not changed until create is called.
type target struct {
	path    string
	replace bool
	// file is opened by create. A device or a pipe stays open from check onwards, because closing a pipe would send its reader an
	// end of file.
	file *os.File
	// info is set for a regular file. It is used to detect two paths that name the same file.
	info fs.FileInfo
	// testFilePath is the empty file that check created to test the path, or "" if it created none.
	testFilePath string
	// old is the backup of the file that create replaced, or nil.
	old *backup
}

// checkTargets returns an error if a file cannot be written. It leaves every file unchanged. A target is nil if its path is empty.
func checkTargets(p Paths) (record, csv *target, err error) {
	if p.Record != "" {
		record = &target{path: p.Record, replace: p.Force}
		defer record.removeTestFile()
		err = record.check()
	}
	if err == nil && p.CSV != "" && p.CSV != stdoutPath {
		csv = &target{path: p.CSV, replace: true}
		defer csv.removeTestFile()
		err = csv.check()
	}
	if err == nil && record != nil && csv != nil && os.SameFile(record.info, csv.info) {
		err = fmt.Errorf("%s would be both the recording and the CSV; choose another name", p.CSV)
	}
	if err != nil {
		_ = record.close() // Nothing was written.
		_ = csv.close()
		return nil, nil, err
	}
	return record, csv, nil
}

// check tests that the file can be opened for writing, without emptying it. If the file does not exist, check creates it, and
// removeTestFile deletes it again.
func (t *target) check() error {
	if _, err := os.Lstat(t.path); err == nil && !t.replace {
		return fmt.Errorf("%s already exists; --force replaces it", t.path)
	}
	_, err := os.Stat(t.path)
	isNew := errors.Is(err, fs.ErrNotExist)
	file, err := os.OpenFile(t.path, t.openFlags(), newFileMode)
	if err != nil {
		return cannotWrite(t.path, err)
	}
	if isNew {
		t.testFilePath = followLinks(t.path)
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		t.file = file
		return nil
	}
	t.info = info
	if err := errors.Join(err, file.Close()); err != nil {
		return cannotWrite(t.path, err)
	}
	return nil
}

func (t *target) removeTestFile() {
	if t.testFilePath != "" {
		_ = os.Remove(t.testFilePath) // At worst an empty file stays.
	}
}

func (t *target) openFlags() int {
	if t.replace {
		return os.O_WRONLY | os.O_CREATE
	}
	return createOnlyFlags
}

// create opens the file for writing, and keeps any old file as a backup until finish. A device or a pipe is already open.
func (t *target) create() (err error) {
	if t.file != nil {
		return nil
	}
	if t.replace {
		if t.old, err = moveToBackup(t.path); err != nil {
			return err
		}
	}
	if t.old == nil {
		t.file, err = os.OpenFile(t.path, t.openFlags()|os.O_TRUNC, newFileMode)
	} else {
		t.file, err = createWithMode(t.old.path, t.old.mode)
	}
	return err
}

// finish closes the file. If failure is not nil, or closing fails, it restores the backup. Otherwise it deletes the backup.
func (t *target) finish(failure error) error {
	if t.old != nil && failure == nil {
		failure = t.file.Sync() // Some file systems report a full disk only on a sync.
	}
	failure = cmp.Or(failure, t.close())
	if failure == nil {
		t.old.remove()
		return nil
	}
	return t.old.restore(cannotWrite(t.path, failure))
}

// close does nothing for a nil target, or one that is not open.
func (t *target) close() error {
	if t == nil || t.file == nil {
		return nil
	}
	return t.file.Close()
}

// followLinks resolves symbolic links. It returns the path unchanged if the file does not exist.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
