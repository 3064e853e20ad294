package web

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"log"
	"mime"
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

// scriptPath is where we serve the probe. Dotfiles are never served, so this path cannot hide a file of the game.
const scriptPath = "/.loopscope/" + scriptName

// scriptTag puts the probe into a live page that we serve.
const scriptTag = `<script src="` + scriptPath + `"></script>`

// server serves one folder on loopback.
type server struct {
	folder string
	root   *os.Root // Nothing outside the root can be opened, even through a symbolic link.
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
	go func() { _ = s.http.Serve(listener) }() // It returns only when close is called.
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
	// Refuse other host names, because another site could point its own name at loopback (DNS rebinding). The
	// header below stops other sites from embedding our files.
	if !slices.Contains(s.hosts, r.Host) || r.Method == http.MethodConnect {
		http.Error(w, "this server answers only to "+s.origin, http.StatusForbidden)
		return
	}
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	// These two headers make the page cross-origin isolated. It then gets SharedArrayBuffer, which threaded engine
	// builds need.
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	w.Header().Set("Cross-Origin-Embedder-Policy", "credentialless")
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
		folder, _ := fs.Sub(s.root.FS(), path.Clean("."+name)) // The name is clean, and so valid.
		index, _ := indexIn(folder)
		name = path.Join(name, index)
	}
	// A build may have only a compressed copy of the file that its page asks for.
	for _, stored := range []string{name, name + ".br", name + ".gz"} {
		if s.mayServe(stored) {
			s.serveFile(w, r, stored, stored != name)
			return
		}
	}
	http.NotFound(w, r)
}

var encodings = map[string]string{".gz": "gzip", ".br": "br"}

// buildTypes has the MIME types of the files in an engine's web build. The system's table may lack them, or list a
// script as plain text, which a browser will not run as a module.
var buildTypes = map[string]string{
	".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm", ".data": "application/octet-stream",
}

// describeContent sets Content-Type and Content-Encoding. A .js, .wasm or .data file that ends in .gz or .br gets a
// Content-Encoding, so that the browser decompresses it, as Unity requires. The exception is gzip data for a page
// that decompresses gzip itself. Other compressed files, such as level.json.gz, are sent as they are.
func (s *server) describeContent(header http.Header, r *http.Request, name string, isStandIn bool) {
	if encoding, ok := encodings[path.Ext(name)]; ok {
		unpacked := strings.TrimSuffix(name, path.Ext(name))
		isScript := r.Header.Get("Sec-Fetch-Dest") == "script"
		if isStandIn || isScript || buildTypes[path.Ext(unpacked)] != "" && (encoding == "br" || !s.pageUnpacks()) {
			header.Set("Content-Encoding", encoding)
			header.Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(unpacked)), "application/octet-stream"))
			name = unpacked
		}
	}
	if known, ok := buildTypes[strings.ToLower(path.Ext(name))]; ok {
		header.Set("Content-Type", known)
	}
}

var unpacker = regexp.MustCompile(`DecompressionStream|\bpako\b|\bfflate\b`)

// pageUnpacks reports whether the page's code decompresses gzip itself, as builds made for a plain file server do.
func (s *server) pageUnpacks() bool {
	for name := range s.served.all() {
		// Skip Unity's loader. It may contain a decompressor, but uses that only for files with another extension.
		if isCode := isHTML(name) || path.Ext(name) == ".js"; isCode && !strings.HasSuffix(name, ".loader.js") {
			if text, err := s.root.ReadFile("." + name); err == nil && unpacker.Match(text) {
				return true
			}
		}
	}
	return false
}

// mayServe allows only regular files. It refuses dotfiles, also when a symbolic link leads to one.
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

// serveFile serves one file. isStandIn is set if it is a .br or .gz copy of the file that was requested.
func (s *server) serveFile(w http.ResponseWriter, r *http.Request, name string, isStandIn bool) {
	file, err := s.root.Open("." + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	// Record the version only for the page's requests. If we recorded our own reads too, we could miss a save.
	if info, err := file.Stat(); err == nil && r.UserAgent() != fetchAgent {
		s.served.note(name, versionOf(info))
	}
	if !isHTML(name) {
		s.describeContent(w.Header(), r, name, isStandIn)
		http.ServeContent(w, r, name, time.Time{}, file)
		return
	}
	html, err := io.ReadAll(file)
	if err != nil {
		http.Error(w, "the file cannot be read", http.StatusInternalServerError)
		return
	}
	// Give no charset, so that the page's own declaration applies.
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
		// Convert UTF-16 to UTF-8. The byte order mark is kept, because it overrides any charset that the page
		// declares.
		if decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(html); err == nil {
			html = append([]byte("\ufeff"), decoded...)
		}
	}
	at := len(prologue.Find(html))
	return slices.Concat(html[:at], []byte(scriptTag), html[at:])
}
