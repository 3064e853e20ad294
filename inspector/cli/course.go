package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/site"
	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/inspector/internal/session"
	"github.com/loopscope/loopscope/presets"
)

// wantsCourse reports whether the user asked to export the course as a site. A user's own preset may also be named
// "course", so the answer is false if -o has the extension of another format.
func (f *exportFlags) wantsCourse(args []string) bool {
	formats := []string{".gif", ".png", ".csv", ".json", ".html", ".htm"}
	return args[0] == "course" && !slices.Contains(formats, strings.ToLower(filepath.Ext(f.out)))
}

// course writes the course as a static site, and adds the named lessons to it.
func (f *exportFlags) course(names []string) error {
	if f.out == "" {
		return usagef("the course is a folder of files; name one with -o")
	}
	if err := f.refuseChanges("the course"); err != nil {
		return err
	}
	taken := []string{catalog.Sandbox, catalog.Homework, session.Lecture}
	for _, entry := range session.Course() {
		taken = append(taken, entry.Name)
	}
	var own []catalog.Lesson
	for _, name := range names {
		entry, _, err := f.loadLesson(name)
		if err != nil {
			return err
		}
		if slices.Contains(taken, entry.Name) {
			return fmt.Errorf("%s: the site has a page named %q already; give the file another name", name, entry.Name)
		}
		text, err := entry.Source()
		if err != nil {
			return err
		}
		taken = append(taken, entry.Name)
		own = append(own, catalog.Lesson{Name: entry.Name, Text: string(text)})
	}
	size, err := site.Write(f.cmd.Context(), f.out, own, func() { warn(f.cmd, "Compiling the course. The first time takes about half a minute.") })
	if err != nil {
		return err
	}
	var s sheet
	s.row(fmt.Sprintf("Wrote the course to %s (%.1f MB). Put that folder on any web server.", f.out, float64(size)/1e6))
	s.row("To look at it here, run this and open http://localhost:8000")
	s.row("  python3 -m http.server --bind localhost --directory " + shellWord(f.out))
	return s.flush(f.cmd)
}

// refuseChanges returns a usage error if a setting or a picture flag was given. They do not apply when whole lessons
// are exported.
func (f *exportFlags) refuseChanges(what string) error {
	return f.refuse(what+", which uses each page's own settings", append(settingNames(), "page", "width", "light", "duration", "process")...)
}

// loadLesson finds and loads a lesson. It warns if a claim in the lesson is false, or if one of its tasks fails its
// check.
func (f *exportFlags) loadLesson(name string) (entry presets.Entry, lesson presets.Preset, err error) {
	if entry, err = presets.Find(name, f.dir); err != nil {
		return entry, lesson, err
	}
	if lesson, err = entry.Load(lanes.Scenes().Params); err != nil {
		return entry, lesson, err
	}
	if len(lesson.Pages) == 0 {
		return entry, lesson, fmt.Errorf("%s has no pages, so it is not a lesson; export it as a .gif or a .png", name)
	}
	if faults := lessons.Check(f.cmd.Context(), name, lesson, lanes.Scenes()); faults != nil && f.cmd.Context().Err() == nil {
		warn(f.cmd, `This lesson has faults. To list them, run: loopscope presets check %s`, shellWord(name))
	}
	return entry, lesson, nil
}
