package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// opening is the files of a run while they are being opened. None is emptied
// until all are open, so a mistake in one name costs no other file.
type opening struct {
	files []*os.File
	made  []string
}

func (o *opening) open(path string, replace bool) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err == nil {
		o.made = append(o.made, path)
	} else if errors.Is(err, fs.ErrExist) {
		if !replace {
			return nil, fmt.Errorf("%s is there already; --force replaces it", path)
		}
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644)
	}
	if err != nil {
		return nil, cannotWrite(path, err)
	}
	o.files = append(o.files, file)
	return file, nil
}

// commit empties the files. A device or a pipe needs no emptying.
func (o *opening) commit() error {
	var regular []*os.File
	var last fs.FileInfo
	for _, file := range o.files {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			if last != nil && os.SameFile(last, info) {
				return fmt.Errorf("%s would be both the recording and the CSV; choose another name", file.Name())
			}
			regular, last = append(regular, file), info
		}
	}
	for _, file := range regular {
		if err := file.Truncate(0); err != nil {
			return cannotWrite(file.Name(), err)
		}
	}
	return nil
}

func (o *opening) abandon() {
	for _, file := range o.files {
		file.Close()
	}
	for _, path := range o.made {
		_ = os.Remove(path) // at worst an empty file stays
	}
}

// openBoth returns nil for a file that is not wanted.
func openBoth(p Paths) (record, csv *os.File, err error) {
	var o opening
	if p.Record != "" {
		record, err = o.open(p.Record, p.Force)
	}
	if err == nil && p.CSV != "" && p.CSV != "-" {
		csv, err = o.open(p.CSV, true)
	}
	if err == nil {
		err = o.commit()
	}
	if err != nil {
		o.abandon()
	}
	return record, csv, err
}
