package web

import (
	"context"
	"net/url"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// An isolated page uses its own folder's server as its proxy. That server refuses every other host name, so the
// page can reach nothing else, not even on this machine.

// isolationFlags stop WebRTC, whose packets bypass a proxy. Different browser versions use different names for the
// flag.
var isolationFlags = []chromedp.ExecAllocatorOption{
	chromedp.Flag("webrtc-ip-handling-policy", "disable_non_proxied_udp"),
	chromedp.Flag("force-webrtc-ip-handling-policy", "disable_non_proxied_udp"),
}

// throughOwnServer sends all of a browser context's requests to the server of an address.
func throughOwnServer(address string) chromedp.CreateBrowserContextOption {
	own, _ := url.Parse(address) // The address is our own server's, so it parses.
	return func(params *target.CreateBrowserContextParams) {
		params.ProxyServer = "http://" + own.Host
		// Without this, a browser never uses a proxy for loopback.
		params.ProxyBypassList = "<-loopback>"
	}
}

func refuseDownloads(tab context.Context) error {
	c := chromedp.FromContext(tab)
	_, err := chromedp.CallBrowser(tab, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: c.BrowserContextID,
	})
	return err
}
