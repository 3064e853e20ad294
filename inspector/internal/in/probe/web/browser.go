package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/loopscope/loopscope/inspector/internal/in/probe"
	"github.com/loopscope/loopscope/inspector/internal/in/process"
)

// BrowserVariable is the environment variable that can name the browser.
const BrowserVariable = "LOOPSCOPE_BROWSER"

// startLimit is far more than a browser takes to start on a busy machine.
const startLimit = time.Minute

// Options is how the browser starts.
type Options struct {
	Program     string // The browser's executable. If it is empty, the usual browsers are searched for.
	Headless    bool
	Offline     bool // Pages can reach only this machine.
	Isolate     bool // A page that is checked reaches only its own folder.
	Reloads     bool // A live page reloads when a file that it has loaded is saved.
	KeepConsole bool // A live page's console output and uncaught errors are shown in its lane.
	CanGoBack   bool // A live page keeps a journal, so that it can be replayed to go back in time.
	Samples     bool // Stack traces are sampled for a live page's late frames.
	// Script is the scripted input to give a live page.
	Script probe.Script
	// Setup applies to a live page. A Player has its own Setup.
	Setup
}

// Setup is what a page is given as it opens.
type Setup struct {
	Width, Height int // These are in px.
	Seed          int64
	// Storage is put into its localStorage, before its scripts run.
	Storage map[string]string
}

// usualBrowsers lists where Chrome, Chromium and Edge are installed.
func usualBrowsers() []string {
	names := []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge", "microsoft-edge-stable", "chrome", "msedge"}
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			names = append(names, "/Applications/"+app+".app/Contents/MacOS/"+app)
		}
	case "windows":
		for _, program := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				// Skip an unset variable. The path would be relative, and would be searched for in the working
				// folder.
				if folder := os.Getenv(variable); folder != "" {
					names = append(names, filepath.Join(folder, program))
				}
			}
		}
	}
	return names
}

func findBrowser(named string) (string, error) {
	const how = "name Chrome, Chromium or Edge with --browser PATH, or in " + BrowserVariable
	named = cmp.Or(named, os.Getenv(BrowserVariable))
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("the browser %.200q cannot be run; %s", named, how)
		}
		return path, nil
	}
	for _, name := range usualBrowsers() {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no browser was found; install one, or " + how)
}

// Browser is a browser that we started, with a fresh profile.
type Browser struct {
	options Options
	ctx     context.Context // The first tab's context. It ends when the browser does.
	stop    func()
	folder  string // This holds the profile, and the browser's temporary files.
	command *exec.Cmd
}

// StartBrowser starts a browser. The context bounds only the start: call Close.
func StartBrowser(ctx context.Context, o Options) (*Browser, error) {
	program, err := findBrowser(o.Program)
	if err != nil {
		return nil, err
	}
	b := &Browser{options: o}
	if b.folder, err = os.MkdirTemp("", "loopscope-"); err != nil {
		return nil, fmt.Errorf("cannot make the browser's profile: %w", err)
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.WithoutCancel(ctx), b.flags(program)...)
	silent := func(string, ...any) {}
	tab, stopTab := chromedp.NewContext(allocator, chromedp.WithLogf(silent), chromedp.WithErrorf(silent), chromedp.WithRuntimeDisabled())
	b.ctx = tab
	b.stop = func() {
		stopAllocator()
		stopTab()
	}

	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	keep := context.AfterFunc(ctx, stopAllocator)
	err = chromedp.Do(tab)
	if !keep() || err != nil {
		b.Close()
		return nil, fmt.Errorf("%s did not start: %w", program, cmp.Or(ctx.Err(), err))
	}
	return b, nil
}

func (b *Browser) flags(program string) []chromedp.ExecAllocatorOption {
	o := b.options
	disabledFeatures := "Translate,BackForwardCache,MediaRouter,OptimizationHints"
	if o.Offline || o.Isolate {
		// WebRTC would otherwise announce names to the local network.
		disabledFeatures += ",WebRtcHideLocalIpsWithMdns"
	}
	if o.Headless {
		// Each tab of a check opens a window. These features each start a process per window, which is half the
		// cost of opening it.
		disabledFeatures += ",WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton" +
			",PreloadTopChromeWebUI,SpareRendererForSitePerProcess"
		// A tab is reused for many runs. These features would rebuild the tab's frame for every run.
		disabledFeatures += ",ProactivelySwapBrowsingInstance,RenderDocument,PaintHolding"
		// A script that is compiled while it downloads reports no download progress until the end.
		disabledFeatures += ",ScriptStreaming,BackgroundResourceFetch"
	}
	flags := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.UserDataDir(filepath.Join(b.folder, "profile")),
		chromedp.Env("TMPDIR=" + b.folder),
		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("disable-features", disabledFeatures),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
			b.command = cmd
			process.Isolate(cmd)
		}),
	}
	// If the options give no size, each tab sets its own viewport, and the window can be small. Painting a large
	// window is a tenth of a check's cost. But the window needs some room under its toolbar, or screenshots fail.
	const smallWidth, smallHeight = 500, 250
	flags = append(flags, chromedp.WindowSize(cmp.Or(o.Width, smallWidth), cmp.Or(o.Height, smallHeight)))
	switches := []string{
		"no-first-run", "no-default-browser-check", "use-mock-keychain", "disable-dev-shm-usage", "disable-hang-monitor",
		"disable-background-networking", "disable-component-update", "disable-sync", "disable-breakpad", "disable-extensions",
		// Without a graphics card there would be no WebGL at all.
		"enable-unsafe-swiftshader",
	}
	if o.Headless {
		switches = append(switches, "headless", "mute-audio", "hide-scrollbars", "disable-ipc-flooding-protection")
		// Allow autoplay. Nobody clicks in a headless browser, and some games stop if their sound is refused.
		flags = append(flags, chromedp.Flag("autoplay-policy", "no-user-gesture-required"))
	} else {
		// The game must keep running when the inspector's window covers it.
		switches = append(switches, "disable-backgrounding-occluded-windows")
		// The inspector's window moves to the right of the screen.
		flags = append(flags, chromedp.Flag("window-position", "0,0"))
		// Drive the browser over a socket, so that it stays open if the inspector is killed. The page then runs on
		// in real time, and the browser keeps its profile and its debugging port. A headless browser is driven over
		// a pipe, and exits with us.
		flags = append(flags, chromedp.WithDialer(dialBrowser))
	}
	if o.Isolate {
		flags = append(flags, isolationFlags...)
	}
	if o.Offline || o.Isolate {
		switches = append(switches, "no-proxy-server")
		if !o.Headless {
			// Without this, the browser shows a warning bar about host-resolver-rules above the game.
			switches = append(switches, "test-type")
		}
		flags = append(flags, chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))
	}
	for _, name := range switches {
		flags = append(flags, chromedp.Flag(name, true))
	}
	return flags
}

// answers reports whether the browser still responds. It detects an exited browser even before b.ctx is cancelled.
func (b *Browser) answers() bool {
	ctx, cancel := context.WithTimeout(b.ctx, startLimit)
	defer cancel()
	_, err := chromedp.CallBrowser(ctx, browser.GetVersion, cdp.Empty{})
	return err == nil
}

// Close ends the browser, and removes its profile.
func (b *Browser) Close() {
	if b.command != nil && b.command.Process != nil {
		process.KillGroup(b.command.Process)
	}
	b.stop()
	// A helper process that is dying can still write to the profile for a moment.
	const tries, pause = 40, 50 * time.Millisecond
	for range tries {
		if os.RemoveAll(b.folder) == nil {
			return
		}
		time.Sleep(pause)
	}
}

// addProbe makes a prepared tab start the probe in every new document, before the document's own scripts. To undo
// this, remove the script whose identifier is returned.
func (b *Browser) addProbe(tab context.Context, c config, setup Setup) (page.ScriptIdentifier, error) {
	for key, value := range setup.Storage {
		c.Storage = append(c.Storage, [2]string{key, value})
	}
	c.Headless = b.options.Headless
	c.Seed = foldSeed(setup.Seed)
	added, err := chromedp.Call(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: c.startingScript()})
	if err == nil && !c.Modelled {
		// The page's Content Security Policy may forbid the probe's connection to the inspector.
		err = call(tab, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true})
	}
	return added.Identifier, err
}

// prepareTab is called once for each tab.
func (b *Browser) prepareTab(tab context.Context, setup Setup) error {
	_, err := chromedp.Call(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: waitingScript()})
	// chromedp enables the CSS and DOM domains. They would send us an event for every style that a game changes.
	err = cmp.Or(err, call(tab, css.Disable, cdp.Empty{}), call(tab, dom.Disable, cdp.Empty{}))
	if !b.options.Headless {
		return err
	}
	size := emulation.SetDeviceMetricsOverrideParams{Width: int64(setup.Width), Height: int64(setup.Height), DeviceScaleFactor: 1}
	return cmp.Or(err,
		call(tab, emulation.SetDeviceMetricsOverride, size),
		// Many games pause themselves without the focus.
		call(tab, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
	)
}

// call sends a DevTools command that has no result.
func call[P any](tab context.Context, command cdp.Command[P, cdp.Empty], params P) error {
	_, err := chromedp.Call(tab, command, params)
	return err
}

// errNotOpened is wrapped by the error for an address that fails to load.
var errNotOpened = errors.New("the page did not open")

// navigate returns once the new document has begun.
func navigate(tab context.Context, address string) error {
	result, err := chromedp.Call(tab, page.Navigate, page.NavigateParams{URL: address})
	if err == nil && result.ErrorText != "" {
		return fmt.Errorf("%w: %s", errNotOpened, result.ErrorText)
	}
	return err
}

// socketTransport drives a browser over a WebSocket.
type socketTransport struct{ conn *websocket.Conn }

func dialBrowser(ctx context.Context, address string) (chromedp.Transport, error) {
	conn, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		return nil, err
	}
	conn.SetReadLimit(-1)
	return socketTransport{conn}, nil
}

func (t socketTransport) Read(ctx context.Context, m *cdproto.Message) error {
	return wsjson.Read(ctx, t.conn, m)
}

func (t socketTransport) Write(ctx context.Context, m *cdproto.Message) error {
	return wsjson.Write(ctx, t.conn, m)
}

func (t socketTransport) Close() error { return t.conn.CloseNow() }
