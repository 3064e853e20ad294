// Package report writes the HTML pages of report, diff and check. A page is one file, with no script, that loads nothing from the
// network. The verdict comes first. It follows the reader's light or dark theme, and has layouts for phones and for print. Graphs
// are inline SVG, and the graphs over time use the window's drawing code.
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

// These limits keep a page under 2 MB, however long the run is.
const (
	mostRows        = 100 // This applies to each table.
	mostTextLetters = 1200
	// A label is a name in a heading or a table cell. Its limit is lower, because a table can have mostRows labels.
	mostLabelLetters = 120
)

// page is the data for page.html.
type page struct {
	Title, Subtitle string
	// Tone is the CSS class that colours the verdict: good, bad, unsure or plain.
	Verdict, Tone, Summary string
	Covered                string   // This says how much of the game was played to reach the verdict.
	Caveats                []string // These explain figures that seem to contradict the verdict.
	Warnings               []string
	Tiles                  []tile
	Sections               []section
}

// tile is one large number at the top of a page.
type tile struct{ Value, Label string }

// section is a heading with its content. The fields that are set are shown in this order.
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

// graph has one SVG for a wide screen and one for a phone. Scaling the wide SVG down would make its text too small to read.
type graph struct {
	Wide, Narrow template.HTML
	Caption      string // It says how to read the graph.
}

type table struct {
	Head []string // It is nil for a two-column list of labels and values.
	Rows []row
	// EndsInVerdict moves the last cell up beside the row's name on a phone.
	EndsInVerdict bool
}

type row struct {
	Cells []string
	Tone  string
	// IsWrong has the indexes of the cells to show in red.
	IsWrong map[int]bool
}

type picture struct {
	Source  template.URL
	Caption string
}

// pictureOf embeds a JPEG. It returns nil if the data is not a JPEG, or is over the size limits.
func pictureOf(data []byte, caption string) []picture {
	if gamepicture.Check(data) != nil {
		return nil
	}
	return []picture{{Source: template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(data)), Caption: caption}}
}

// folders matches the folder part of an absolute path, on Unix or Windows. A folder's name may contain spaces.
var folders = regexp.MustCompile(`(^|[\s"'(=:])(?:file://)?(?:~?/|[A-Za-z]:\\|\\\\)(?:[^\s/\\":](?:[^/\\":\n]*[^\s/\\":])?[/\\])+`)

// withoutFolders keeps the names of the user's folders out of a file that is sent to others.
func withoutFolders(text string) string { return folders.ReplaceAllString(text, "$1") }

// baseName returns the last element of a path. Unlike filepath.Base, it handles both Unix and Windows paths on any system.
func baseName(path string) string {
	path = strings.TrimRight(path, `/\`)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

// safe prepares text that came from a user's game or file. It removes control characters and folder names, and cuts the text to
// most letters. It does not escape HTML, as the template does that.
func safe(text string, most int) string {
	return readable.Shortened(withoutFolders(readable.Line(text)), most)
}

func (p *page) write(w io.Writer) error {
	style, err := files.ReadFile("page.css")
	if err != nil {
		return err
	}
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"text":   func(text string) string { return safe(text, mostTextLetters) },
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

// cut shortens the section's table to mostRows, and says so in the footnote. first describes the rows that are kept, such as
// "longest".
func (s *section) cut(first string) {
	if all := len(s.Table.Rows); all > mostRows {
		s.Table.Rows = s.Table.Rows[:mostRows]
		s.Footnote = fmt.Sprintf("These are the %d %s of %d.", mostRows, first, all)
	}
}
