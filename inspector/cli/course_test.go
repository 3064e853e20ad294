package cli_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/loopscope/loopscope/inspector/internal/judge/homework"
)

const ownLesson = "title = '" + markup + "'\nrefresh = 10\n[[page]]\ntitle = 'Mine'\ntext = '" + markup + "'\n"

// site is the course, open in a browser. It is served from a sub-folder, by a server that knows nothing of it.
type site struct {
	testing.TB
	tab context.Context
}

func openSite(tb testing.TB) site {
	tab := openBrowser(tb)
	dir := tb.TempDir()
	folder := filepath.Join(dir, "class", "site")
	must(tb, os.WriteFile(dir+"/week 1.toml", []byte(ownLesson), 0o600))
	loopscope(tb, "export course -o", folder, dir+"/week 1.toml")
	var size int64
	err := filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	})
	if err != nil || size > 4e6 {
		tb.Fatalf("the site has %d bytes: %v", size, err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	tb.Cleanup(server.Close)
	s := site{TB: tb, tab: tab}
	s.do(chromedp.EmulateViewport(390, 800), chromedp.Navigate(server.URL+"/class/site/"))
	s.addDriver()
	return s
}

func (s site) do(actions ...chromedp.Action[chromedp.Void]) {
	s.Helper()
	must(s, chromedp.Do(s.tab, actions...))
}

func (s site) addDriver() {
	driver, err := os.ReadFile("testdata/course-driver.js")
	must(s, err)
	s.do(chromedp.Evaluate[chromedp.Void](string(driver)))
}

// ask calls one of the driver's functions, and waits for its answer.
func ask[T any](s site, function string, args ...any) T {
	s.Helper()
	encoded, err := json.Marshal(append([]any{}, args...))
	must(s, err)
	answer, err := chromedp.Run(s.tab, chromedp.Evaluate[T]("driver."+function+"(..."+string(encoded)+")", chromedp.EvalAwaitPromise))
	if err != nil {
		s.Fatalf("%s%.80s: %v", function, encoded, err)
	}
	return answer
}

func TestTheCourseWorksInABrowser(t *testing.T) {
	t.Parallel()
	s := openSite(t)
	console := chromedp.Console(s.tab)
	for _, part := range []func(site){checkEveryPage, checkALesson, checkTheHomework} {
		part(s)
	}
	// The console keeps its order, so this line comes after every error of every page.
	s.do(chromedp.Evaluate[chromedp.Void](`console.log("done")`))
	for message, err := range console {
		must(t, err)
		if message.Text == "done" {
			break
		}
		t.Errorf("the console says: %s", message.Text)
	}
}

func checkEveryPage(s site) {
	addresses := ask[[]string](s, "addresses")
	if len(addresses) < 80 || addresses[0] != "week%201/1" {
		s.Errorf("the pages are %q", addresses)
	}
	for _, address := range addresses {
		if faults := ask[[]string](s, "faultsOf", address); len(faults) > 0 {
			s.Errorf("%s: %q", address, faults)
		}
	}
	if text := ask[string](s, "textOn", "week%201/1", ".prose"); text != markup {
		s.Errorf("the teacher's text is %q", text)
	}
	if outside := ask[[]string](s, "fetchedFromOutside"); len(outside) > 0 {
		s.Errorf("the site asked for %q", outside)
	}
}

// checkALesson does the accumulator's, wrongly at first.
func checkALesson(s site) {
	if got := ask[string](s, "stepCode"); got != "update(step); | Accumulator: 250 ms | 0 frames at rest" {
		s.Errorf("after three lines, the page has %q", got)
	}
	if got := ask[string](s, "predict", "lesson-06/2", "Always one"); !strings.HasPrefix(got, "Not quite.") || !strings.Contains(got, "In 17% of frames") {
		s.Errorf("a wrong prediction gets %q", got)
	}
	var desktop struct {
		Scene struct{ Tunnelled, Shots float64 }
	}
	if err := json.Unmarshal(loopscope(s, "run lesson-06 --page 3 --step 1/80 --json"), &desktop); err != nil || desktop.Scene.Tunnelled == 0 {
		s.Fatalf("the desktop gives %+v, %v", desktop, err)
	}
	want := fmt.Sprintf("In ten seconds, %g of %g shots go through.", desktop.Scene.Tunnelled, desktop.Scene.Shots)
	ask[bool](s, "open", "lesson-06/3")
	ask[bool](s, "typeUntilTold", "step", "80", want)
	ask[bool](s, "typeUntilTold", "step", "100", "Done.")
	ask[bool](s, "awaitAddress", "#lesson-06/3?step=1/100")
	s.do(chromedp.Reload())
	s.addDriver()
	if got := ask[string](s, "textOn", "", ".lessons .done[href^='#lesson-06']"); !strings.Contains(got, "The accumulator") {
		s.Errorf("after a reload, this lesson is done: %q", got)
	}
}

// checkTheHomework wants the marks that the teacher's check gives to the same loops.
func checkTheHomework(s site) {
	for _, student := range loopsOfAClass {
		loop := student.loop
		if loop == "" {
			loop = homework.StarterLoop()
		}
		got := ask[struct{ Mark, Text string }](s, "markLoop", loop)
		ideas := fmt.Sprintf("%d of 5 ideas", len(strings.ReplaceAll(student.ideas, "-", "")))
		if got.Mark != student.mark || !strings.Contains(got.Text, ideas) || !strings.Contains(got.Text, student.problem) {
			s.Errorf("%s gets %+v, want %+v", student.name, got, student)
		}
	}
	if got := ask[struct{ Text string }](s, "markLoop", "let a = 1;\nlet b = ;\n"); !strings.Contains(got.Text, "at loop.js:2") {
		s.Errorf("a mistake in the syntax gets %q", got.Text)
	}
	ask[bool](s, "startLoop", "while (true) {}")
	s.do(chromedp.Reload())
	s.addDriver()
	if got := ask[string](s, "downloadedLoop"); got != "while (true) {}\n// "+homework.LoopLabel+"\n" {
		s.Errorf("after a hang and a reload, the download has %q", got)
	}
}

func TestTheCourseReplacesNoOtherPage(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/index.html", []byte("mine"), 0o600))
	must(t, os.WriteFile(dir+"/sandbox.toml", []byte(ownLesson), 0o600))
	must(t, os.WriteFile(dir+"/broken.toml", []byte("[[page]]\nstep = 16"), 0o600))
	for lesson, want := range map[string]string{"": "is not loopscope's", "sandbox.toml": `named "sandbox" already`, "broken.toml": "broken.toml:2", "judder": "has no pages"} {
		cmd := command(t, "export course -o . "+lesson)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("with %q it says %q, want %q", lesson, out, want)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("the folder has %v", entries)
	}
}

// BenchmarkCourseFrame plays each page for a second, and times the script in its frames. It then pauses the page.
// The targets are under 4 ms of script in a frame, under 4 MB for the site as it is sent, and no frame while paused.
func BenchmarkCourseFrame(b *testing.B) {
	s := openSite(b)
	s.do(chromedp.EmulateViewport(1280, 800))
	var all, means []float64
	var slowest string
	var framesAtRest float64
	for _, address := range ask[[]string](s, "addresses") {
		got := ask[struct {
			MS     []float64
			AtRest float64
		}](s, "timeFrames", address, time.Second.Milliseconds())
		var sum float64
		for _, ms := range got.MS {
			sum += ms
		}
		mean := sum / float64(len(got.MS))
		if len(means) == 0 || mean > slices.Max(means) {
			slowest = address
		}
		means = append(means, mean)
		all = append(all, got.MS...)
		framesAtRest += got.AtRest
	}
	slices.Sort(all)
	b.Log("the slowest page is", slowest)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(all[len(all)/2], "median-ms")
	b.ReportMetric(all[len(all)*99/100], "p99-ms")
	b.ReportMetric(slices.Max(all), "worst-ms")
	b.ReportMetric(slices.Max(means), "slowest-page-mean-ms")
	b.ReportMetric(framesAtRest, "frames-at-rest")
}
