package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/recording"
)

// markup would end a text, run a script and fetch a picture, if it were not escaped.
const markup = `</text></td><script>document.title="run"</script><img src="/asked"> &amp;`

// awkwardRecording has a stall, zones and pictures, and text that tries to be markup.
func awkwardRecording(t *testing.T, path string, stall time.Duration) {
	var picture, data bytes.Buffer
	must(t, jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 40, 30)), nil))
	w := recording.NewWriter(&data, "/home/some one/games/my game")
	var now time.Duration
	for i := int64(1); i <= 400; i++ {
		r := loopcore.Report{Frame: loopcore.Frame{Index: i, Interval: 10 * time.Millisecond, Slow: 1, Flags: loopcore.OwnLoop}}
		r.Zones = []loopcore.Zone{{Name: `load C:\Users\some one\level.map`, Length: time.Millisecond}}
		switch i {
		case 150:
			r.Picture = picture.Bytes()
		case 200:
			r.Zones = append(r.Zones, loopcore.Zone{Name: markup, Start: time.Millisecond, Length: stall})
		case 201:
			r.Interval += stall
		}
		now += r.Interval
		r.Time, r.Display = now, now
		w.Add(&r)
	}
	must(t, w.Close())
	must(t, os.WriteFile(path, data.Bytes(), 0o600))
}

type loadedPage struct {
	Title, Text, First        string
	Scripts, Graphs, Pictures int
	Overflow, SmallestText    float64
}

const describePage = `({
	Title: document.title, Text: document.body.innerText, First: document.querySelector("h1, h2").innerText,
	Scripts: document.scripts.length,
	Graphs: [...document.querySelectorAll("svg")].filter((svg) => svg.checkVisibility()).length,
	Pictures: [...document.images].filter((image) => [40, 400].includes(image.naturalWidth) || image.src.startsWith("data:image/gif") && image.naturalWidth >= 760).length,
	Overflow: document.documentElement.scrollWidth - innerWidth,
	SmallestText: Math.min(...[...document.querySelectorAll("svg text")].map((text) => text.getBoundingClientRect().height || 99)),
})`

func TestEachReportLoadsByItself(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "private folder")
	must(t, os.Mkdir(dir, 0o700))
	awkwardRecording(t, dir+"/before.lsr", 90*time.Millisecond)
	awkwardRecording(t, dir+"/after.lsr", 0)
	loopscope(t, "report -o", dir+"/report.html", dir+"/before.lsr")
	loopscope(t, "diff -o", dir+"/diff.html", dir+"/before.lsr", dir+"/after.lsr")
	game, err := filepath.Abs("../../cmd/examples/browser")
	must(t, err)
	// The verdicts are not all "same", and the report is written all the same.
	_ = command(t, "check --input= --displays 144 --duration 1s -o", dir+"/check.html", game, dir+"/missing").Run()
	_ = command(t, "check --input= --displays 144 --duration 1s -o", dir+"/one.html", game).Run()

	// Without its policy, a page would show what it asks for to this server.
	var asked sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path, true)
		data, _ := os.ReadFile(dir + r.URL.Path)
		_, _ = w.Write(bytes.Replace(data, []byte("Content-Security-Policy"), []byte("none"), 1))
	}))
	defer server.Close()
	tab := openBrowser(t)
	console := chromedp.Console(tab)
	for name, want := range map[string]loadedPage{
		"report": {First: "The game stalls", Text: markup, Graphs: 3, Pictures: 1},
		"diff":   {First: "Can't tell", Text: markup, Graphs: 2, Pictures: 2},
		"check":  {First: "0 of 2 run the same", Text: "game.js:71", Graphs: 1, Pictures: 1},
		"one":    {First: "1 line depends", Text: "The same moment on two displays", Graphs: 1, Pictures: 1},
	} {
		data, err := os.ReadFile(dir + "/" + name + ".html")
		must(t, err)
		for _, private := range []string{"private folder", "some one", filepath.Dir(game), "http://1", "https:"} {
			if bytes.Contains(data, []byte(private)) {
				t.Errorf("%s holds %q", name, private)
			}
		}
		for _, width := range []int64{1200, 360} {
			must(t, chromedp.Do(tab, chromedp.EmulateViewport(width, 800), chromedp.Navigate(server.URL+"/"+name+".html")))
			got, err := chromedp.Run(tab, chromedp.Evaluate[loadedPage](describePage))
			must(t, err)
			isReadable := got.Overflow <= 0 && got.SmallestText >= 11
			isInert := got.Scripts == 0 && got.Title != "run"
			if !isReadable || !isInert || !strings.HasPrefix(got.First, want.First) || !strings.Contains(got.Text, want.Text) ||
				got.Graphs != want.Graphs || got.Pictures != want.Pictures {
				t.Errorf("%s at %d px: %+v", name, width, got)
			}
		}
	}
	// The console keeps its order, so this line comes after every error of every page.
	_, err = chromedp.Run(tab, chromedp.Evaluate[chromedp.Void](`console.log("done")`))
	must(t, err)
	for message, err := range console {
		must(t, err)
		if message.Text == "done" {
			break
		}
		t.Errorf("the console says: %s", message.Text)
	}
	asked.Range(func(path, _ any) bool {
		if !strings.HasSuffix(fmt.Sprint(path), ".html") {
			t.Errorf("a report asked for %s", path)
		}
		return true
	})
}

func TestAHandoutHasEachPageAndLoadsByItself(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	lesson := "title = '" + markup + "'\nrefresh = 10\nloop = 'fixed'\n[[page]]\nshow = 'code'\nnotes = 'a secret'\n" +
		"text = \"\"\"**Bold** and `code`\n- " + markup + "\n```\n" + markup + "\n```\"\"\"\n" +
		"question = 'Is it {10=fps}?'\nchoices = ['No', 'Yes']\nanswer = 2\nbecause = 'the reason'\n"
	must(t, os.WriteFile(dir+"/mine.toml", []byte(lesson), 0o600))
	loopscope(t, "export -o", dir+"/mine.html", dir+"/mine.toml")
	const shownPictures = `[...document.images].filter((image) => image.checkVisibility())
		.map((image) => image.currentSrc.slice(0, 14) + " " + (image.naturalWidth > 0)).join()`
	tab := openBrowser(t)
	must(t, chromedp.Do(tab, chromedp.EmulateViewport(360, 800), chromedp.Navigate("file://"+dir+"/mine.html")))
	got, err := chromedp.Run(tab, chromedp.Evaluate[map[string]string](`({
		Text: document.body.innerText, Marks: [...document.querySelectorAll("section p b, section p code, ul li")].map((e) => e.tagName).join(),
		Scripts: String(document.scripts.length), Overflow: String(document.documentElement.scrollWidth - innerWidth),
		Pictures: `+shownPictures+`,
	})`))
	must(t, err)
	text := got["Text"]
	if strings.Count(text, markup) != 3 || !strings.Contains(text, "Is it 10?") || !strings.Contains(text, "requestAnimationFrame(frame);") {
		t.Errorf("it reads: %s", text)
	}
	if strings.Contains(text, "the reason") || strings.Contains(text, "a secret") {
		t.Errorf("the answer or the notes are on view: %s", text)
	}
	if got["Scripts"] != "0" || got["Overflow"] != "0" || got["Pictures"] != "" || !strings.HasPrefix(got["Marks"], "B,CODE,LI") {
		t.Errorf("%+v", got)
	}
	unfolded, err := chromedp.Run(tab, chromedp.Evaluate[string](`document.querySelector("details").open = true, `+shownPictures))
	if unfolded != "data:image/gif true" {
		t.Errorf("with the answer, it has %q, %v", unfolded, err)
	}
	_, err = chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	must(t, err)
	printed, err := chromedp.Run(tab, chromedp.Evaluate[string](shownPictures))
	if printed != "data:image/png true" {
		t.Errorf("on paper it has %q, %v", printed, err)
	}
	isWithAnswers, err := chromedp.Run(tab, chromedp.Evaluate[bool](`document.querySelector(".printed img").offsetWidth > 0`))
	if !isWithAnswers {
		t.Errorf("on paper, the picture that tells the answer is not with the answers: %v", err)
	}
}

func TestALongRunsReportIsSmallAndShowsEachSpike(t *testing.T) {
	t.Parallel()
	var frames strings.Builder
	for i := range 200_000 {
		ms := 7.0
		if i == 123_456 {
			ms = 431
		} else if i > 150_000 && i%40 == 0 {
			ms = 30
		}
		fmt.Fprintln(&frames, ms)
	}
	path, page := filepath.Join(t.TempDir(), "long.csv"), filepath.Join(t.TempDir(), "long.html")
	must(t, os.WriteFile(path, []byte(frames.String()), 0o600))
	loopscope(t, "report -o", page, path)
	data, err := os.ReadFile(page)
	must(t, err)
	// The spike is labelled in the wide graph and in the narrow one.
	if len(data) > 500_000 || bytes.Count(data, []byte(">431 ms</text>")) != 2 || !bytes.Contains(data, []byte("the 100 longest of 1250")) {
		t.Errorf("the report has %d bytes, and labels the spike %d times", len(data), bytes.Count(data, []byte(">431 ms</text>")))
	}
}

func openBrowser(t testing.TB) context.Context {
	testneeds.Browser(t)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	if program := os.Getenv("LOOPSCOPE_BROWSER"); program != "" {
		options = append(options, chromedp.ExecPath(program))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(allocator)
	t.Cleanup(closeTab)
	must(t, chromedp.Do(tab))
	return tab
}

func TestAPagesOwnPictureIsExported(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	shapeOf := func(show string) float64 {
		must(t, os.WriteFile(dir+"/mine.toml", []byte("scene = 'jump'\n[[page]]\nshow = '"+show+"'\n"), 0o600))
		loopscope(t, "export -o", dir+"/slide.png", dir+"/mine.toml")
		data, err := os.ReadFile(dir + "/slide.png")
		must(t, err)
		size, err := png.DecodeConfig(bytes.NewReader(data))
		must(t, err)
		return float64(size.Height) / float64(size.Width)
	}
	// The ledge is drawn 440 wide and 280 high. The lanes and graphs are much flatter.
	if ledge, usual := shapeOf("ledge"), shapeOf("scene"); math.Abs(ledge-280.0/440) > 0.01 || usual > 0.5 {
		t.Errorf("the ledge's height is %.2f of its width, and the scene's %.2f", ledge, usual)
	}
}
