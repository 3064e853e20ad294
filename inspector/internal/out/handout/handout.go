// Package handout writes a lesson as one HTML file, which opens and prints anywhere with no network and no script.
// The file has each page's text, code and animated picture. Answers are folded away, with any picture that would
// give them away. In print, the answers are on the last pages.
package handout

import (
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/inspector/internal/judge/findings"
	"github.com/loopscope/loopscope/inspector/internal/judge/lessons"
	"github.com/loopscope/loopscope/inspector/internal/lanes"
	"github.com/loopscope/loopscope/inspector/internal/out/loopcode"
	"github.com/loopscope/loopscope/inspector/internal/out/markup"
	"github.com/loopscope/loopscope/inspector/internal/out/pictures"
	"github.com/loopscope/loopscope/presets"
)

//go:embed handout.html
var pageTemplate string

// pictureWidth is in px. It is sharp on a laptop, and keeps a file with twenty pictures small enough to send.
const pictureWidth = 550

// sheet is one page of the lesson, as the template shows it.
type sheet struct {
	*presets.Page
	Number int
	Code   string
	// Moving and Still are data URLs of a GIF and a PNG. Moving is empty if nothing moves.
	Moving template.URL
	Still  template.URL
	Speed  string
}

// RightChoice returns the text of the correct answer. The page must have a question.
func (s sheet) RightChoice() string { return s.Choices[s.Answer-1] }

// RightLetter returns the letter of the correct answer, from A.
func (s sheet) RightLetter() string { return string(rune('A' + (s.Answer-1)%26)) }

func dataAddress(kind string, data []byte) string {
	if data == nil {
		return ""
	}
	return "data:image/" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)
}

func (s *sheet) draw(ctx context.Context, setup lanes.Setup) error {
	picture, err := pictures.OfPage(ctx, setup, s.Page, pictures.Options{Width: pictureWidth, Light: true})
	if err != nil {
		return err
	}
	moving, speed, err := picture.Moving(ctx)
	if err != nil {
		return err
	}
	still, err := picture.Still(ctx)
	s.Speed = speed
	s.Moving = template.URL(dataAddress("gif", moving))
	s.Still = template.URL(dataAddress("png", still))
	return err
}

func sheetOf(ctx context.Context, lesson presets.Preset, index int) (sheet, error) {
	page := &lesson.Pages[index]
	setup := lanes.Setup{Games: lanes.Scenes()}.From(lesson, index)
	s := sheet{Page: page, Number: index + 1}
	if err := s.draw(ctx, setup); err != nil {
		return sheet{}, fmt.Errorf("page %d: %w", s.Number, err)
	}
	specs, _ := setup.Specs() // Drawing the picture has already validated them.
	settings := specs[0].Settings
	loop, hasCode := loopcode.Of(settings, loopcode.UnusedInLesson(settings, setup.Given(0)))
	if hasCode && slices.Contains(page.Show, "code") {
		s.Code = loop.Body(loopcode.JS)
	}
	return s, nil
}

// Write draws the pages on all cores, and calls drawn after each. The speaker's notes are left out.
func Write(ctx context.Context, w io.Writer, lesson presets.Preset, drawn func()) error {
	sheets := make([]sheet, len(lesson.Pages))
	drawing, ctx := errgroup.WithContext(ctx)
	drawing.SetLimit(runtime.GOMAXPROCS(0))
	for i := range sheets {
		drawing.Go(func() (err error) {
			defer drawn()
			sheets[i], err = sheetOf(ctx, lesson, i)
			return err
		})
	}
	if err := drawing.Wait(); err != nil {
		return err
	}
	t, err := template.New("handout").Funcs(template.FuncMap{
		"plain":    func(text string) string { return readable.Line(markup.Plain(lessons.Plain(text))) },
		"marked":   func(text string) template.HTML { return template.HTML(markup.HTML(lessons.Plain(text))) },
		"inline":   func(text string) template.HTML { return template.HTML(markup.InlineHTML(lessons.Plain(text))) },
		"settings": findings.Describe,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, struct {
		Title  string
		Sheets []sheet
	}{lesson.Title, sheets})
}
