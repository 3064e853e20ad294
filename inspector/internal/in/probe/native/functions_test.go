package native

import (
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/base/stacks"
)

func TestASymbolBecomesThePlainNameOfItsFunction(t *testing.T) {
	for symbol, want := range map[string]string{
		"rebuild.constprop.0.isra.0":                 "rebuild",
		"_ZN5World7rebuildEi.cold":                   "World::rebuild",
		"_ZN4GridIfE4fillEv":                         "Grid::fill",
		"_ZN4game5world7rebuild17h0123456789abcdefE": "game::world::rebuild",
		"pthread_cond_wait@@GLIBC_2.3.2":             "pthread_cond_wait",
	} {
		if got := plainName(symbol); got != want {
			t.Errorf("%s gives %q, want %q", symbol, got, want)
		}
	}
}

func TestWhoseABinaryIs(t *testing.T) {
	for path, want := range map[string]stacks.Owner{
		"/usr/lib/x86_64-linux-gnu/libm.so.6":                    stacks.System,
		"/usr/lib/x86_64-linux-gnu/dri/swrast_dri.so":            stacks.Library,
		"/usr/lib64/libvorbis.so.0":                              stacks.Library,
		"/home/ada/game/lib/libSDL2-2.0.so.0":                    stacks.Library,
		"/home/ada/game/lib/libcombat.so":                        stacks.Author,
		"/home/ada/game/target/x86_64-unknown-linux-gnu/debug/g": stacks.Author,
		"/usr/games/etr":                                         stacks.Author,
	} {
		if got := ownerOf(path); got != want {
			t.Errorf("%s is the %s's, want the %s's", path, got, want)
		}
	}
}
