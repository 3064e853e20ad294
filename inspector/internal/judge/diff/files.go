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

// mostRuns is far more than a comparison needs. A folder with more files was probably given by mistake.
const mostRuns = 200

// Opener opens a file, and selects the process and the time range to read.
type Opener func(path string) (*framefile.File, error)

// ReadAll reads a file, or each file of a folder. In a folder, it skips unreadable and duplicate files, and returns a sentence
// about each in skipped.
func ReadAll(ctx context.Context, path string, open Opener) (runs []*Run, skipped []string, err error) {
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
			skipped = append(skipped, "Left out "+strings.TrimSuffix(err.Error(), ".")+".")
			continue
		}
		// A recording and the CSV of the same run have the same frames. Counted as two runs, they would make the noise look
		// smaller than it is. The file with more zones is kept.
		if twin := slices.IndexFunc(runs, run.hasSameFramesAs); twin >= 0 {
			if len(run.Zones) > len(runs[twin].Zones) {
				run, runs[twin] = runs[twin], run
			}
			skipped = append(skipped, fmt.Sprintf("Left out %s, which has the same frames as %s.", run.Path, filepath.Base(runs[twin].Path)))
			continue
		}
		runs = append(runs, run)
	}
	if len(runs) == 0 {
		return nil, nil, fmt.Errorf("%s: is a folder with no capture or recording in it\n%s", path, strings.Join(skipped, "\n"))
	}
	return runs, skipped, nil
}

func (r *Run) hasSameFramesAs(other *Run) bool {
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
