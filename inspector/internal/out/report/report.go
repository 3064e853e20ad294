// Package report writes one HTML file that opens anywhere, with no network. Its
// graphs are those of the window, as SVG.
package report

import (
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"regexp"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/in/gamepicture"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
)

//go:embed page.html page.css
var files embed.FS

// These keep a page under 2 MB, whatever the run.
const (
	mostRows    = 100 // of one table
	mostLetters = 1200
	// A label is a name, of which a table may have a hundred.
	mostLabelLetters = 120
)

// page is what the template shows.
type page struct {
	Title, Subtitle string
	// Tone colours the verdict: good, bad, or unsure.
	Verdict, Tone, Summary string
	Covered                string   // This says how much of a game a verdict is about.
	Caveats                []string // These explain figures that seem to contradict the verdict.
	Warnings               []string
	Tiles                  []tile
	Sections               []section
}

// tile is one large figure.
type tile struct{ Value, Label string }

// section shows whichever of its parts it has, in this order.
type section struct {
	Heading       string
	Verdict, Tone string
	Texts         []string
	Changes       *changes
	Patch         *patch
	Findings      []findings.Finding
	Charts        []graph
	Table         *table
	Pictures      []picture
	Footnote      string
}

// graph is drawn twice, as text that is scaled to a phone's width cannot be read.
type graph struct {
	Wide, Narrow template.HTML
	Caption      string // It says how to read the graph.
}

type table struct {
	Head []string // It is nil for a list of labels and texts.
	Rows []row
	// EndsInVerdict moves the last cell up beside the row's name on a phone.
	EndsInVerdict bool
}

type row struct {
	Cells []string
	Tone  string
	// IsWrong marks cells, by their index.
	IsWrong map[int]bool
}

type picture struct {
	Source  template.URL
	Caption string
}

// pictureOf returns nothing for bytes that are no JPEG within the limits.
func pictureOf(data []byte, caption string) []picture {
	if gamepicture.Check(data) != nil {
		return nil
	}
	return []picture{{Source: template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(data)), Caption: caption}}
}

// folders matches the part of an absolute path that leads to its last name. A folder's name may have spaces in it.
var folders = regexp.MustCompile(`(^|[\s"'(=:])(?:file://)?(?:~?/|[A-Za-z]:\\|\\\\)(?:[^\s/\\":](?:[^/\\":\n]*[^\s/\\":])?[/\\])+`)

// withoutFolders keeps the names of the user's folders out of a file that is sent to others.
func withoutFolders(text string) string { return folders.ReplaceAllString(text, "$1") }

// baseName is the last name of a path of any system.
func baseName(path string) string {
	path = strings.TrimRight(path, `/\`)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

// safe readies users' text. The template escapes it.
func safe(text string, most int) string {
	return readable.Shortened(withoutFolders(readable.Line(text)), most)
}

func (p *page) write(w io.Writer) error {
	style, err := files.ReadFile("page.css")
	if err != nil {
		return err
	}
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"text":   func(text string) string { return safe(text, mostLetters) },
		"label":  func(text string) string { return safe(text, mostLabelLetters) },
		"code":   safeCode,
		"lesson": findings.LessonTitle,
		"style":  func() template.CSS { return template.CSS(pictures.ThemeCSS() + string(style)) },
	}).ParseFS(files, "page.html")
	if err != nil {
		return err
	}
	var html strings.Builder
	if err := t.Execute(&html, p); err != nil {
		return err
	}
	_, err = io.WriteString(w, keepUnitsWithNumbers(html.String()))
	return err
}

var (
	// notProse matches a tag, or a whole element whose spaces must stay as they are. The template has escaped every other "<".
	notProse = regexp.MustCompile(`(?s)<(?:style|svg|pre|code|title)\b.*?</(?:style|svg|pre|code|title)>|<[^>]*>`)
	// unbreakable matches the end of a number with its unit, or a name such as "p95" that comes before a number.
	unbreakable = regexp.MustCompile(`\d (?:Hz|fps|ups|[mµn]?s|px|[kKMG]i?B|a (?:second|minute|frame)|refresh(?:es)?|` +
		`(?:second|minute|pixel|byte|point|time|frame|update|step|tick|stall)s?)\b|\b(?:min|max|p\d\d) `)
)

// keepUnitsWithNumbers puts a no-break space into "144 Hz" and the like. It works on the finished page, so that no text can be missed.
func keepUnitsWithNumbers(html string) string {
	var out strings.Builder
	withoutBreaks := func(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") }
	proseStart := 0
	for _, span := range notProse.FindAllStringIndex(html, -1) {
		out.WriteString(unbreakable.ReplaceAllStringFunc(html[proseStart:span[0]], withoutBreaks))
		out.WriteString(html[span[0]:span[1]])
		proseStart = span[1]
	}
	return out.String() + html[proseStart:]
}

// cut keeps the first rows of a table, and says so.
func (s *section) cut(first string) {
	if all := len(s.Table.Rows); all > mostRows {
		s.Table.Rows = s.Table.Rows[:mostRows]
		s.Footnote = fmt.Sprintf("These are the %d %s of %d.", mostRows, first, all)
	}
}
