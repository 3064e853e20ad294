package writers

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The system takes the user's umask away from these.
const (
	newFileMode   = 0o666
	newFolderMode = 0o777
)

// createOnlyFlags make a file, and fail if there is one already.
const createOnlyFlags = os.O_WRONLY | os.O_CREATE | os.O_EXCL

// target is a file that was found writable, and is left as it is until create.
type target struct {
	path    string
	replace bool
	// file is open from create on. A device or a pipe is open from the start,
	// as closing a pipe would end it for its reader.
	file *os.File
	// info is set for a regular file, to tell whether two names lead to it.
	info fs.FileInfo
	// trialPath is the file that was made to see whether it can be, if any.
	trialPath string
	// old is the file that create moved out of the way, if any.
	old *oldFile
}

// checkTargets refuses what cannot be written, and leaves every file as it was.
// It returns nil for a file that is not wanted.
func checkTargets(p Paths) (record, csv *target, err error) {
	if p.Record != "" {
		record = &target{path: p.Record, replace: p.Force}
		defer record.removeTrial()
		err = record.check()
	}
	if err == nil && p.CSV != "" && p.CSV != stdoutPath {
		csv = &target{path: p.CSV, replace: true}
		defer csv.removeTrial()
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

// check opens the file without emptying it. If there is none it makes one, for removeTrial to remove.
func (t *target) check() error {
	if _, err := os.Lstat(t.path); err == nil && !t.replace {
		return fmt.Errorf("%s is there already; --force replaces it", t.path)
	}
	_, err := os.Stat(t.path)
	isNew := errors.Is(err, fs.ErrNotExist)
	file, err := os.OpenFile(t.path, t.openFlags(), newFileMode)
	if err != nil {
		return cannotWrite(t.path, err)
	}
	if isNew {
		t.trialPath = followLinks(t.path)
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

func (t *target) removeTrial() {
	if t.trialPath != "" {
		_ = os.Remove(t.trialPath) // At worst an empty file stays.
	}
}

func (t *target) openFlags() int {
	if t.replace {
		return os.O_WRONLY | os.O_CREATE
	}
	return createOnlyFlags
}

// create makes the file, and keeps any old one until finish. A device or a pipe is open already.
func (t *target) create() (err error) {
	if t.file != nil {
		return nil
	}
	if t.replace {
		if t.old, err = moveAside(t.path); err != nil {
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

// finish closes the file. After a failure, whether the one given or its own, it
// puts any old file back. Otherwise it removes that.
func (t *target) finish(failure error) error {
	if t.old != nil && failure == nil {
		failure = t.file.Sync() // Some file systems tell of a full disk only now.
	}
	failure = cmp.Or(failure, t.close())
	if failure == nil {
		t.old.remove()
		return nil
	}
	return t.old.putBack(cannotWrite(t.path, failure))
}

// close does nothing for a nil target, or one that is not open.
func (t *target) close() error {
	if t == nil || t.file == nil {
		return nil
	}
	return t.file.Close()
}

// followLinks returns the file that a path leads to, or the path if there is none.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
