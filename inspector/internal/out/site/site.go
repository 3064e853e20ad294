// Package site writes the course as a static site: the page and its script from files/,
// the homework's player, and the program of package classroom, compiled to WebAssembly.
package site

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
	"github.com/loopscope/loopscope/inspector/internal/out/site/catalog"
	"github.com/loopscope/loopscope/inspector/internal/out/writers"
	"github.com/loopscope/loopscope/widgets/chart"
)

//go:embed files/*.html files/*.css files/*.js files/*.svg player/*.js
var sources embed.FS

const (
	pageFile = "index.html"
	// All other files are in this folder, so that they can stand beside a teacher's own.
	filesFolder = "loopscope"
	// ourMark is in each page of ours, and lets a later export replace it.
	ourMark = `<meta name="generator" content="loopscope">`
)

// Write adds the site to a folder, which it makes if need be, and returns the site's size in bytes.
// It replaces an earlier export, but no other page. OnBuild hears that the engine must be compiled first.
func Write(ctx context.Context, dir string, own []catalog.Lesson, onBuild func()) (size int, err error) {
	pagePath := filepath.Join(dir, pageFile)
	old, err := os.ReadFile(pagePath)
	if err == nil && !bytes.Contains(old, []byte(ourMark)) {
		return 0, fmt.Errorf("%s is not loopscope's, so nothing was written; name another folder", pagePath)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	files, err := findEngine(ctx, onBuild)
	if err != nil {
		return 0, err
	}
	maps.Copy(files, pageFiles(own))
	page := files[pageFile]
	delete(files, pageFile)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := writers.WriteFile(filepath.Join(dir, filesFolder, name), files[name], true); err != nil {
			return 0, err
		}
		size += len(files[name])
	}
	// The page comes last, so that a first export that fails leaves no site that is half there.
	return size + len(page), writers.WriteFile(pagePath, page, true)
}

func source(name string) []byte {
	data, _ := sources.ReadFile(name) // Each name is embedded.
	return data
}

// pageFiles returns all but the engine, by name.
func pageFiles(own []catalog.Lesson) map[string][]byte {
	files := homework.Scripts()
	names, _ := fs.Glob(sources, "files/*") // The pattern is well formed.
	for _, name := range names {
		files[path.Base(name)] = source(name)
	}
	// Marshal escapes each "<", so no lesson can end the element that holds it.
	lessons, _ := json.Marshal(own)
	files[pageFile] = bytes.Replace(files[pageFile], []byte(">[]</script>"), slices.Concat([]byte(">"), lessons, []byte("</script>")), 1)
	files["theme.css"] = fmt.Appendf(nil, ":root{%s}\n:root[data-theme=dark]{%[2]s}\n@media (prefers-color-scheme:dark){:root:not([data-theme=light]){%[2]s}}\n",
		pictures.CSSVariables(chart.Light()), pictures.CSSVariables(chart.Dark()))
	files["player.js"] = playerScript()
	return files
}

// playerScript joins the worker that plays a student's loop. It has the very clocks, timers and display
// of the probe that "loopscope check" uses. They are in one function, so that the loop sees none of their names.
func playerScript() []byte {
	return []byte(strings.Join([]string{
		`"use strict";`, `addEventListener("message", ({ data: config }) => {`,
		string(source("player/page.js")), web.TimeScripts(), string(source("player/player.js")),
		"}, { once: true });\n",
	}, "\n"))
}
