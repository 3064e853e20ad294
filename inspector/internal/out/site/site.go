// Package site writes the course as a static site. The site has three parts: the page and its scripts (files/), the
// worker that plays the homework (player/), and package classroom compiled to WebAssembly. The site loads nothing
// from other servers. Package classroom tells how the parts work together.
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
	// ourMark is in every index.html that we write. A later export replaces only a page that has it.
	ourMark = `<meta name="generator" content="loopscope">`
)

// Write writes the site into a folder, which it creates if needed, and returns the site's size in bytes. It
// replaces an earlier export, but no other index.html. It calls onBuild before it compiles the engine, which is
// slow.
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
	// Write index.html last, so that a failed first export does not leave a broken site.
	return size + len(page), writers.WriteFile(pagePath, page, true)
}

func source(name string) []byte {
	data, _ := sources.ReadFile(name) // Each name is embedded.
	return data
}

// pageFiles returns all of the site's files except the engine, by name.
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

// playerScript builds the script of the worker that plays a student's loop. It uses the same clock, timer and
// display code as "loopscope check". Everything is inside one function, so that the loop sees none of our names.
func playerScript() []byte {
	return []byte(strings.Join([]string{
		`"use strict";`, `addEventListener("message", ({ data: config }) => {`,
		string(source("player/page.js")), web.TimeScripts(), string(source("player/player.js")),
		"}, { once: true });\n",
	}, "\n"))
}
