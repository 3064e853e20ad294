package diff

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/framefile"
)

// mostRuns is far more than a comparison needs. A folder with more was not meant as one.
const mostRuns = 200

// Opener opens a file, with its stream and its part chosen.
type Opener func(path string) (*framefile.File, error)

// ReadAll reads a file, or each file of a folder. It tells of those that it passes over.
func ReadAll(ctx context.Context, path string, open Opener) (runs []*Run, passedOver []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		run, err := readOne(ctx, path, open)
		return []*Run{run}, nil, err
	}
	paths, err := filesIn(path)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range paths {
		run, err := readOne(ctx, file, open)
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		if err != nil {
			passedOver = append(passedOver, "Left out "+strings.TrimSuffix(err.Error(), ".")+".")
			continue
		}
		// A recording and its own CSV are one run. As two, they would seem to show that runs never vary.
		if twin := slices.IndexFunc(runs, run.isTwinOf); twin >= 0 {
			if len(run.Zones) > len(runs[twin].Zones) {
				run, runs[twin] = runs[twin], run
			}
			passedOver = append(passedOver, fmt.Sprintf("Left out %s, which has the same frames as %s.", run.Path, filepath.Base(runs[twin].Path)))
			continue
		}
		runs = append(runs, run)
	}
	if len(runs) == 0 {
		return nil, nil, fmt.Errorf("%s: is a folder with no capture or recording in it\n%s", path, strings.Join(passedOver, "\n"))
	}
	return runs, passedOver, nil
}

func (r *Run) isTwinOf(other *Run) bool {
	return r.Frames == other.Frames && r.DurationS == other.DurationS && *r.FrameMS == *other.FrameMS
}

func filesIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		// These are what file managers, and our own reports, leave in a folder.
		isLeftBehind := strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{".html", ".htm", ".ini", ".db"}, strings.ToLower(filepath.Ext(path)))
		if info, err := os.Stat(path); !isLeftBehind && (err != nil || info.Mode().IsRegular()) {
			paths = append(paths, path)
		}
	}
	if len(paths) > mostRuns {
		return nil, fmt.Errorf("%s: has %d files, and at most %d runs are compared", folder, len(paths), mostRuns)
	}
	return paths, nil
}

func readOne(ctx context.Context, path string, open Opener) (*Run, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	run, err := Read(ctx, f)
	if err == nil && (!run.Judged() || run.DurationS == 0 || len(run.blocks) == 0) {
		err = fmt.Errorf("%s: has no frame with a time", path)
	}
	return run, err
}
