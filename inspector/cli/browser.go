package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/loopscope/loopscope/inspector/internal/game"
	"github.com/loopscope/loopscope/inspector/internal/in/probe/web"
)

// browserFlags are the flags of every command that opens a page.
type browserFlags struct {
	game.Options
	size pageSize
}

var browserFlagNames = []string{"browser", "offline", "isolate", "size", "root"}

func addBrowserFlags(cmd *cobra.Command) *browserFlags {
	usual := game.DefaultPlay()
	f := &browserFlags{size: pageSize{usual.Width, usual.Height}}
	cmd.Flags().StringVar(&f.Browser, "browser", "", "The `PATH` of Chrome, Chromium or Edge; "+web.BrowserVariable+" can name it too")
	cmd.Flags().StringVar(&f.Root, "root", "", "Serve this `DIR`, for a page that loads files from above its own folder")
	cmd.Flags().BoolVar(&f.Offline, "offline", false, "Let the page reach only this machine")
	cmd.Flags().Var(&f.size, "size", "The size of the page, in px")
	return f
}

// play returns the default play, with this seed and the page size from --size.
func (f *browserFlags) play(seed int64) game.Play {
	play := game.DefaultPlay()
	play.Width, play.Height = f.size.width, f.size.height
	play.Seed = seed
	return play
}

// pageSize is a flag such as 1280x720.
type pageSize struct{ width, height int }

func (s *pageSize) Type() string   { return "WxH" }
func (s *pageSize) String() string { return fmt.Sprintf("%dx%d", s.width, s.height) }

func (s *pageSize) Set(text string) (err error) {
	s.width, s.height, err = game.ParseSize(text)
	return err
}
