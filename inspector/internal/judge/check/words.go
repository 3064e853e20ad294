package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopscope/loopscope/inspector/internal/base/readable"
)

func summarise(v Verdict, displays []Display) string {
	if v == Same {
		var rates []string
		for _, d := range displays {
			rates = append(rates, readable.Rounded(d.Refresh, 2))
		}
		if slices.ContainsFunc(displays, Display.fitsLittle) {
			return "All that could be followed keeps its speed at " + readable.List(rates) + " Hz. " +
				"Much else takes another path at about the same pace, as a smoothed camera or things that collide do."
		}
		return "What moves in this scene keeps its speed at " + readable.List(rates) + " Hz."
	}
	d, _ := displayToReport(displays, func(d Display) (most float64) {
		for _, g := range d.offGroups() {
			most = max(most, ratioError(g.Speed))
		}
		return most
	})
	off := d.offGroups()
	slices.SortStableFunc(off, func(a, b Group) int { return cmp.Compare(ratioError(b.Speed), ratioError(a.Speed)) })
	sentences := []string{describeSpeed(d, off[0])}
	// The summary names only the worst few groups. The table shows the others.
	const mostNamed = 3
	for _, g := range off[1:min(len(off), mostNamed)] {
		sentences = append(sentences, fmt.Sprintf("%s moves at %s times.", readable.Capital(g.thing(true)), readable.Rounded(g.Speed, 2)))
	}
	steady := slices.IndexFunc(d.Groups, Group.KeepsSpeed)
	switch {
	case steady < 0:
	case d.Groups[steady].Where == off[0].Where:
		sentences = append(sentences, "Other things that are drawn there keep their speed.")
	default:
		sentences = append(sentences, readable.Capital(d.Groups[steady].thing(true))+" keeps its speed.")
	}
	return strings.Join(sentences, " ")
}

func describeSpeed(d Display, g Group) string {
	how := fmt.Sprintf("%s %s times as fast as at 60 Hz", g.words.verb, readable.Rounded(g.Speed, 2))
	if g.Speed == 0 {
		how = "stands still, though it moves at 60 Hz"
	}
	text := fmt.Sprintf("At %g Hz %s %s", d.Refresh, g.thing(false), how)
	if g.Name != "" && g.Where != g.Name {
		text += "; it is drawn at " + g.Where
	}
	return text + "."
}

// thing names what a group draws.
func (g Group) thing(withPlace bool) string {
	switch {
	case g.Name != "" && withPlace && g.Where != g.Name:
		return fmt.Sprintf("%q, at %s,", g.Name, g.Where)
	case g.Name != "":
		return fmt.Sprintf("%q", g.Name)
	case g.Where != "":
		return "what is drawn at " + g.Where
	}
	return "part of the scene"
}
