package web

import (
	"bytes"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// scriptPath is a dotfile, so it hides no file of the game's.
const scriptPath = "/.loopscope/" + scriptName

// server serves one folder on loopback.
type server struct {
	folder string
	root   *os.Root // Nothing outside it can be opened, not even through a link.
	script string
	origin string
	hosts  []string
	http   *http.Server
	served servedFiles
}

func serveFolder(folder, script string) (*server, error) {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		_ = root.Close()
		return nil, err
	}
	host := listener.Addr().String()
	s := &server{folder: folder, root: root, script: script, origin: "http://" + host}
	s.hosts = []string{host, strings.Replace(host, "127.0.0.1", "localhost", 1)}
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = s.http.Serve(listener) }() // It ends only by close.
	return s, nil
}

// close does nothing for a page that has no server of ours.
func (s *server) close() {
	if s == nil {
		return
	}
	_ = s.http.Close()
	_ = s.root.Close()
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Another site can point a name of its own at loopback, or load our files into its pages.
	if !slices.Contains(s.hosts, r.Host) || r.Method == http.MethodConnect {
		http.Error(w, "this server answers only to "+s.origin, http.StatusForbidden)
		return
	}
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	// A reload must show what was just saved.
	w.Header().Set("Cache-Control", "no-store")
	if r.URL.Path == scriptPath && s.script != "" {
		http.ServeContent(w, r, scriptName, time.Time{}, strings.NewReader(s.script))
		return
	}
	name := path.Clean("/" + r.URL.Path)
	if info, err := s.root.Stat("." + name); err == nil && info.IsDir() {
		if !strings.HasSuffix(r.URL.Path, "/") {
			withSlash := url.URL{Path: name + "/", RawQuery: r.URL.RawQuery}
			http.Redirect(w, r, withSlash.String(), http.StatusFound)
			return
		}
		name = path.Join(name, indexFile)
	}
	if !s.mayServe(name) {
		http.NotFound(w, r)
		return
	}
	s.serveFile(w, r, name)
}

// mayServe allows only a regular file that is no dotfile, by its own name or by where its links lead.
func (s *server) mayServe(name string) bool {
	target, err := filepath.EvalSymlinks(filepath.Join(s.folder, filepath.FromSlash(name)))
	if err != nil {
		return false
	}
	within, err := filepath.Rel(s.folder, target)
	if err != nil || strings.Contains(name, "/.") || strings.Contains("/"+filepath.ToSlash(within), "/.") {
		return false
	}
	info, err := os.Stat(target)
	return err == nil && info.Mode().IsRegular()
}

func (s *server) serveFile(w http.ResponseWriter, r *http.Request, name string) {
	file, err := s.root.Open("." + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		s.served.note(name, versionOf(info))
	}
	if !isHTML(name) {
		// A system's own table may call a script plain text, which no browser runs as a module.
		if extension := path.Ext(name); extension == ".js" || extension == ".mjs" {
			w.Header().Set("Content-Type", "text/javascript")
		}
		http.ServeContent(w, r, name, time.Time{}, file)
		return
	}
	html, err := io.ReadAll(file)
	if err != nil {
		http.Error(w, "the file cannot be read", http.StatusInternalServerError)
		return
	}
	// With no charset here, the page's own holds.
	w.Header().Set("Content-Type", "text/html")
	if s.script != "" {
		html = withScript(html)
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(html))
}

// prologue is what must stay first in a page: a script before the doctype would put it in quirks mode.
var prologue = regexp.MustCompile(`(?is)^\x{feff}?(\s|<!--.*?-->|<\?xml[^>]*>)*(<!doctype[^>]*>)?`)

func withScript(html []byte) []byte {
	if bytes.HasPrefix(html, []byte{0xff, 0xfe}) || bytes.HasPrefix(html, []byte{0xfe, 0xff}) {
		// It becomes UTF-8 and keeps its byte order mark, which overrules any charset that it names.
		if decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(html); err == nil {
			html = append([]byte("\ufeff"), decoded...)
		}
	}
	at := len(prologue.Find(html))
	return slices.Concat(html[:at], []byte(`<script src="`+scriptPath+`"></script>`), html[at:])
}
