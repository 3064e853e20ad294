package pictures

import (
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/widgets/chart"
)

// colorNames are the CSS variables for the theme's colours, from loopcore.Ink on.
var colorNames = [len(chart.Theme{})]string{"ink", "muted", "faint", "paper", "blue", "orange", "green", "red", "purple"}

// The charts lay text out with the widths of the Go font. At this size, even a wider font such as DejaVu Sans fits in the same
// space.
const (
	svgFontSize = 12
	svgBaseline = 12.5
)

// CSSVariables declares a theme's colours, such as --ink.
func CSSVariables(theme chart.Theme) string {
	var css strings.Builder
	for i, c := range theme {
		fmt.Fprintf(&css, "--%s:#%02x%02x%02x;", colorNames[i], c.R, c.G, c.B)
	}
	return css.String()
}

// ThemeCSS defines the colours that an SVG draws with. It uses the dark theme only on a screen that prefers dark, so printing is
// always light.
func ThemeCSS() string {
	return fmt.Sprintf(":root{%s}@media screen and (prefers-color-scheme:dark){:root{%s}}", CSSVariables(chart.Light()), CSSVariables(chart.Dark()))
}

// SVG draws canvases of equal width, one under another. The HTML page around it must include ThemeCSS.
func SVG(label string, canvases ...*loopcore.Canvas) string { return svg(label, "", canvases) }

// SVGFile is like SVG, but includes its own colours and background, so it can be saved as a file.
func SVGFile(label string, canvases ...*loopcore.Canvas) string {
	return svg(label, "<style>"+ThemeCSS()+`</style><rect width="100%" height="100%" fill="var(--paper)"/>`, canvases) + "\n"
}

func svg(label, start string, canvases []*loopcore.Canvas) string {
	var body strings.Builder
	var top float64
	for _, c := range canvases {
		fmt.Fprintf(&body, `<g transform="translate(0 %g)">`, top)
		writeShapes(&body, c.Shapes)
		body.WriteString("</g>")
		top += c.Height
	}
	const opening = `<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="%s" width="%g" height="%g" viewBox="0 0 %[2]g %[3]g" font-family="Arial,Helvetica,sans-serif" font-size="%[4]d">`
	return fmt.Sprintf(opening, html.EscapeString(readable.Line(label)), canvases[0].Width, top, svgFontSize) + start + body.String() + "</svg>"
}

// paint returns the SVG attributes for a colour. property is "fill" or "stroke".
func paint(property string, c loopcore.Color) string {
	rgba := c.In(nil)
	text := fmt.Sprintf(`%s="#%02x%02x%02x"`, property, rgba.R, rgba.G, rgba.B)
	if role := int(c / loopcore.Ink); role > 0 && role <= len(colorNames) {
		text = fmt.Sprintf(`%s="var(--%s)"`, property, colorNames[role-1])
	}
	if rgba.A < 255 {
		text += fmt.Sprintf(` %s-opacity="%.2f"`, property, float64(rgba.A)/255)
	}
	return text
}

func px(v float32) string {
	return strings.TrimSuffix(strconv.FormatFloat(float64(v), 'f', 1, 32), ".0")
}

func writeShapes(out *strings.Builder, shapes []loopcore.Shape) {
	for i, s := range shapes {
		switch s.Kind {
		case loopcore.ShapeRect:
			// Consecutive rectangles of one colour are merged into one path. A graph is mostly such bars, so this keeps the file
			// small.
			isLike := func(n int) bool {
				return n >= 0 && n < len(shapes) && shapes[n].Kind == s.Kind && shapes[n].Color == s.Color
			}
			if !isLike(i - 1) {
				fmt.Fprintf(out, `<path %s d="`, paint("fill", s.Color))
			}
			fmt.Fprintf(out, "M%s %sH%sV%sH%[1]sz", px(s.X), px(s.Y), px(s.X2), px(s.Y2))
			if !isLike(i + 1) {
				out.WriteString(`"/>`)
			}
		case loopcore.ShapeLine:
			fmt.Fprintf(out, `<path %s stroke-width="%s" d="M%s %sL%s %s"/>`, paint("stroke", s.Color), px(s.Size), px(s.X), px(s.Y), px(s.X2), px(s.Y2))
		case loopcore.ShapeCircle:
			fmt.Fprintf(out, `<circle %s cx="%s" cy="%s" r="%s"/>`, paint("fill", s.Color), px(s.X), px(s.Y), px(s.Size))
		case loopcore.ShapeRing, loopcore.ShapeStrobe:
			fmt.Fprintf(out, `<circle fill="none" %s stroke-width="%s" cx="%s" cy="%s" r="%s"/>`, paint("stroke", s.Color), px(s.X2), px(s.X), px(s.Y), px(s.Size))
		case loopcore.ShapeText:
			anchor := map[float32]string{0.5: ` text-anchor="middle"`, 1: ` text-anchor="end"`}[s.X2]
			fmt.Fprintf(out, `<text %s%s x="%s" y="%s" xml:space="preserve">%s</text>`,
				paint("fill", s.Color), anchor, px(s.X), px(s.Y+svgBaseline), html.EscapeString(readable.Line(s.Text)))
		}
	}
}
