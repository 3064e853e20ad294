package web

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/testneeds"
)

const (
	probeTag   = `<script src="` + scriptPath + `"></script>`
	secretText = "This is private."
)

// folderWith makes a folder of files, each under its path with slashes.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func serverOf(t *testing.T, folder, script string) *server {
	t.Helper()
	s, err := serveFolder(folder, script)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.close)
	return s
}

type answer struct {
	status int
	header http.Header
	body   string
}

// fetchAs sends the path as it is written, and follows no redirect. An empty host is the address's own.
func fetchAs(t *testing.T, host, address string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Host = host
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header, string(body)}
}

func fetchFrom(t *testing.T, s *server, path string) answer {
	t.Helper()
	return fetchAs(t, "", s.origin+path)
}

func TestTheServerGivesTheFoldersFilesUnchanged(t *testing.T) {
	s := serverOf(t, folderWith(t, map[string]string{
		"index.html": "home", "js/game.mjs": "play()", "levels/index.html": "levels", "a b é.txt": "text",
	}), "")
	if !strings.HasPrefix(s.origin, "http://127.0.0.1:") {
		t.Errorf("it listens at %s", s.origin)
	}
	for path, want := range map[string]string{
		"/": "home", "/index.html?level=2": "home", "/js/game.mjs": "play()", "/levels/": "levels", "/a%20b%20%C3%A9.txt": "text",
	} {
		got := fetchFrom(t, s, path)
		if got.status != http.StatusOK || got.body != want || got.header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s gives %+v; want %q, never cached", path, got, want)
		}
	}
	if got := fetchFrom(t, s, "/js/game.mjs").header.Get("Content-Type"); got != "text/javascript" {
		t.Errorf("a module's type is %q", got)
	}
}

func TestAFoldersAddressGainsItsSlash(t *testing.T) {
	s := serverOf(t, folderWith(t, map[string]string{"levels/index.html": "", "level #2/index.html": ""}), "")
	for path, want := range map[string]string{
		"/levels":         "/levels/",
		"/levels?start=3": "/levels/?start=3",
		"/level%20%232":   "/level%20%232/",
	} {
		if got := fetchFrom(t, s, path).header.Get("Location"); got != want {
			t.Errorf("%s leads to %q; want %q", path, got, want)
		}
	}
}

func TestTheServerGivesNoDotfileAndNothingOutsideItsFolder(t *testing.T) {
	parent := folderWith(t, map[string]string{
		"secret.txt": secretText, "game/index.html": "home", "game/art/ship.png": "ship",
		"game/.env": secretText, "game/.git/config": secretText, "game/art/.notes": secretText,
	})
	s := serverOf(t, filepath.Join(parent, "game"), "")
	for _, path := range []string{
		"/.env", "/%2eenv", "/.git/config", "/.git/", "/art/.notes", "/art/../.env",
		"/../secret.txt", "/%2e%2e/secret.txt", "/..%2fsecret.txt", "/..%5csecret.txt", "/art/../../secret.txt",
		"/" + filepath.ToSlash(parent) + "/secret.txt", "/art/", "/missing.js",
	} {
		if got := fetchFrom(t, s, path); got.status != http.StatusNotFound {
			t.Errorf("%s gives %d, %q", path, got.status, got.body)
		}
	}
}

func TestTheServerFollowsOnlyLinksThatStayInItsFolder(t *testing.T) {
	parent := folderWith(t, map[string]string{"secret.txt": secretText, "game/.env": secretText, "game/ship.png": "ship"})
	game := filepath.Join(parent, "game")
	for name, target := range map[string]string{
		"relative.txt": "../secret.txt",
		"absolute.txt": filepath.Join(parent, "secret.txt"),
		"parent":       "..",
		"env.txt":      ".env",
		"near.png":     "ship.png",
	} {
		testneeds.Symlink(t, target, filepath.Join(game, name))
	}
	s := serverOf(t, game, "")
	for _, path := range []string{"/relative.txt", "/absolute.txt", "/parent/secret.txt", "/env.txt"} {
		if got := fetchFrom(t, s, path); got.status != http.StatusNotFound {
			t.Errorf("%s gives %d, %q", path, got.status, got.body)
		}
	}
	if got := fetchFrom(t, s, "/near.png"); got.body != "ship" {
		t.Errorf("a link within the folder gives %d, %q", got.status, got.body)
	}
}

func TestAGameMayLiveUnderADotFolder(t *testing.T) {
	parent := folderWith(t, map[string]string{".cache/game/index.html": "home"})
	if got := fetchFrom(t, serverOf(t, filepath.Join(parent, ".cache", "game"), ""), "/"); got.body != "home" {
		t.Errorf("it gives %d, %q", got.status, got.body)
	}
}

func TestTheServerAnswersOnlyToItsOwnName(t *testing.T) {
	s := serverOf(t, folderWith(t, map[string]string{"index.html": "home"}), "probe()")
	port := strings.TrimPrefix(s.origin, "http://127.0.0.1")
	for host, want := range map[string]int{
		"127.0.0.1" + port:         http.StatusOK,
		"localhost" + port:         http.StatusOK,
		"other.example" + port:     http.StatusForbidden,
		"localhost.example" + port: http.StatusForbidden,
		"localhost":                http.StatusForbidden,
	} {
		for _, path := range []string{"/", scriptPath} {
			if got := fetchAs(t, host, s.origin+path); got.status != want {
				t.Errorf("%s as %s gives %d; want %d", path, host, got.status, want)
			}
		}
	}
}

func TestTheProbeComesAfterTheDoctypeAndBeforeThePagesScripts(t *testing.T) {
	const rest = `<html><head><script src="game.js"></script></head></html>`
	for _, start := range []string{
		"",
		"<!doctype html>",
		"\ufeff<!DOCTYPE html>",
		"\r\n<!-- <script>old()</script>\r\n -->\r\n<!DOCTYPE html>",
		`<?xml version="1.0"?>` + "\n" + `<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN">`,
	} {
		s := serverOf(t, folderWith(t, map[string]string{"index.html": start + rest}), "probe()")
		if got := fetchFrom(t, s, "/").body; got != start+probeTag+rest {
			t.Errorf("after %q, the page is %q", start, got)
		}
	}
}

func TestTheProbeIsServedAndGoesOnlyIntoHTML(t *testing.T) {
	s := serverOf(t, folderWith(t, map[string]string{
		"game.js": "play()", "OLD.HTM": "<p>", "utf16.html": "\xff\xfe<\x00p\x00>\x00",
	}), "probe()")
	for path, want := range map[string]string{
		scriptPath:    "probe()",
		"/game.js":    "play()",
		"/OLD.HTM":    probeTag + "<p>",
		"/utf16.html": "\ufeff" + probeTag + "<p>",
	} {
		if got := fetchFrom(t, s, path).body; got != want {
			t.Errorf("%s is %q; want %q", path, got, want)
		}
	}
}

func TestAPageIsAFolderOrAFile(t *testing.T) {
	t.Chdir(folderWith(t, map[string]string{"game/index.html": "home", "game/level #2.html": "level"}))
	for argument, want := range map[string]struct{ name, body string }{
		"game":               {"game", "home"},
		"./game/":            {"game", "home"},
		"game/index.html":    {"game", "home"},
		"game/level #2.html": {"level #2.html", "level"},
	} {
		page, err := FindPage(argument)
		if err != nil || !page.IsFile() || !LooksLikePage(argument) {
			t.Fatalf("%s gives %+v, %v", argument, page, err)
		}
		address, s, err := page.open("")
		if err != nil {
			t.Fatal(err)
		}
		if got := fetchAs(t, "", address).body; page.Name != want.name || got != want.body {
			t.Errorf("%s is named %q, and serves %q; want %+v", argument, page.Name, got, want)
		}
		s.close()
	}
}

func TestAPageMayBeAnAddress(t *testing.T) {
	for argument, want := range map[string]string{
		"http://localhost:5173/?level=2": "http://localhost:5173/?level=2",
		"HTTPS://game.example/play":      "https://game.example/play",
		"localhost:5173":                 "http://localhost:5173",
		"localhost:5173?level=2":         "http://localhost:5173?level=2",
		"127.0.0.1:8000/game/":           "http://127.0.0.1:8000/game/",
	} {
		page, err := FindPage(argument)
		if err != nil || page.IsFile() || page.address.String() != want || !LooksLikePage(argument) {
			t.Errorf("%s gives %+v, %v; want %s", argument, page, err, want)
		}
	}
}

func TestWhatIsNoPageIsNamedWithTheReason(t *testing.T) {
	t.Chdir(folderWith(t, map[string]string{"src/game.js": ""}))
	for argument, want := range map[string]string{
		"missing":        "no such folder or file",
		"missing.html":   "no such folder or file",
		"src":            "has no index.html",
		"src/game.js":    "is not an HTML file",
		"http://":        "is not a web address",
		"http://my game": "is not a web address",
	} {
		_, err := FindPage(argument)
		if err == nil || !strings.Contains(err.Error(), argument) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want its name, and %q", argument, err, want)
		}
	}
}

func TestWithNoBrowserTheErrorSaysHowToNameOne(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv(BrowserVariable, "")
	if path, err := findBrowser(""); err == nil && filepath.IsAbs(path) {
		t.Skip("a browser is installed outside the PATH, at", path)
	}
	for _, c := range []struct{ flag, variable, want string }{
		{"", "", "no browser was found"},
		{"", "from-variable", `"from-variable" cannot be run`},
		{"from-flag", "from-variable", `"from-flag" cannot be run`},
	} {
		t.Setenv(BrowserVariable, c.variable)
		_, err := StartBrowser(t.Context(), Options{Program: c.flag})
		for _, want := range []string{c.want, "--browser PATH", BrowserVariable} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%+v gives %v; want %q", c, err, want)
			}
		}
	}
}

func TestTheProbeHasEachOfItsFilesOnce(t *testing.T) {
	files, err := fs.Glob(scriptFiles, "script/*.js")
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, name := range scriptOrder {
		listed = append(listed, "script/"+name+".js")
	}
	slices.Sort(listed)
	if !slices.Equal(listed, files) {
		t.Errorf("scriptOrder has\n%v\nbut the files are\n%v", listed, files)
	}
}

func TestAFoldersPageMayHaveAnyUsualName(t *testing.T) {
	for _, name := range []string{"index.html", "INDEX.HTML", "index.htm", "Index.Htm"} {
		page := mustFind(t, folderWith(t, map[string]string{name: "home", "about.html": "about"}))
		address, s, err := page.open("")
		if err != nil {
			t.Fatal(err)
		}
		if got := fetchAs(t, "", address).body; got != "home" || address != s.origin+"/" {
			t.Errorf("with %s, %s gives %q", name, address, got)
		}
		s.close()
	}
}

func TestAPageIsServedFromARootAboveIt(t *testing.T) {
	t.Chdir(folderWith(t, map[string]string{"demos/first #1/index.html": "home", "other/index.html": ""}))
	for argument, path := range map[string]string{"demos/first #1": "/demos/first%20%231/", "demos/first #1/index.html": "/demos/first%20%231/index.html"} {
		found := mustFind(t, argument)
		page, err := found.Under(".")
		if err != nil {
			t.Fatal(err)
		}
		address, s, err := page.open("")
		if err != nil || address != s.origin+path || fetchAs(t, "", address).body != "home" || page.Location() != found.Location() {
			t.Errorf("%s is at %s, and is found again by %s: %v", argument, address, page.Location(), err)
		}
		s.close()
	}
	for root, want := range map[string]string{"demos": "is not in that folder", "nowhere": "no such folder", "other/index.html": "no such folder"} {
		if _, err := mustFind(t, "other").Under(root); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the root %s gives %v; want %q", root, err, want)
		}
	}
	if _, err := mustFind(t, "localhost:5173").Under("."); err == nil {
		t.Error("an address takes a root")
	}
}

func TestACompressedBuildIsServedAsItsEngineAsks(t *testing.T) {
	s := serverOf(t, folderWith(t, map[string]string{
		"game.wasm.br": "", "game.framework.js.gz": "", "game.data.gz": "", "level.json.gz": "", "plain.wasm": "", "unpack.js": "pako.inflate(build)",
	}), "")
	for path, want := range map[string][2]string{
		"/game.wasm.br":         {"br", "application/wasm"},
		"/game.wasm":            {"br", "application/wasm"},
		"/game.framework.js.gz": {"gzip", "text/javascript"},
		"/game.data.gz":         {"gzip", "application/octet-stream"},
		"/level.json":           {"gzip", "application/json"},
		"/plain.wasm":           {"", "application/wasm"},
	} {
		header := headerOf(t, s, path)
		if got := [2]string{header.Get("Content-Encoding"), header.Get("Content-Type")}; got != want {
			t.Errorf("%s has %q, want %q", path, got, want)
		}
	}
	if encoding := headerOf(t, s, "/level.json.gz").Get("Content-Encoding"); encoding != "" {
		t.Errorf("an archive that the page unpacks itself has the encoding %q", encoding)
	}
	fetchFrom(t, s, "/unpack.js")
	if encoding := headerOf(t, s, "/game.data.gz").Get("Content-Encoding"); encoding != "" {
		t.Errorf("a build that the page unpacks itself has the encoding %q", encoding)
	}
}

// headerOf asks the server itself, as a client would unpack the answer and drop its encoding.
func headerOf(t *testing.T, s *server, path string) http.Header {
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodGet, s.origin+path, nil))
	return recorder.Header()
}
