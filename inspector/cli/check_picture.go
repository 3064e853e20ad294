package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/loopscope/loopscope/inspector/internal/judge/summary"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
)

var unfitForFileName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// keepPicture saves the screenshot of the judged scene in the user's cache folder, so that its path can be printed. The
// next check of the same game overwrites the file. The screenshot is optional, so errors are ignored.
func keepPicture(r summary.Check, place int) {
	cache, err := os.UserCacheDir()
	if err != nil || r.Picture == nil || r.Covered == nil {
		return
	}
	name := unfitForFileName.ReplaceAllString(filepath.Base(r.Game), "-")
	path := filepath.Join(cache, "loopscope", "judged", fmt.Sprintf("%d-%.40s.jpg", place+1, name))
	if os.MkdirAll(filepath.Dir(path), 0o700) == nil && writers.WriteFile(path, r.Picture, true) == nil {
		r.Covered.Picture = path
	}
}
