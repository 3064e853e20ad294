package presets_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/loopscope/loopscope/presets"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) { must(t, os.WriteFile(path, []byte(text), 0o644)) }

func await(t testing.TB, changes <-chan presets.Change, wanted func(presets.Change) bool) {
	t.Helper()
	for deadline := time.After(30 * time.Second); ; {
		select {
		case c := <-changes:
			if wanted(c) {
				return
			}
		case <-deadline:
			t.Fatal("the change never came")
		}
	}
}

func reads(text string) func(presets.Change) bool {
	return func(c presets.Change) bool { return string(c.Data) == text }
}

// link returns false on a Windows that refuses links, and under Wine, which only pretends to make them.
func link(t testing.TB, target, name string) bool {
	err := os.Symlink(target, name)
	if runtime.GOOS != "windows" {
		must(t, err)
	}
	_, err = os.Readlink(name)
	return err == nil
}

// saves are the ways in which a file gets new content. It starts as a link, where there are links.
var saves = map[string]func(t testing.TB, file, text string){
	"a write through a link": write,
	"a rename over it": func(t testing.TB, file, text string) {
		write(t, file+"~", text)
		must(t, os.Rename(file+"~", file))
	},
	"moved away, then written": func(t testing.TB, file, text string) {
		must(t, os.Rename(file, file+".bak"))
		write(t, file, text)
	},
	"a link swapped": func(t testing.TB, file, text string) {
		target := filepath.Join(t.TempDir(), "other")
		write(t, target, text)
		if !link(t, target, file+"~") {
			t.Skip("this system makes no links")
		}
		must(t, os.Rename(file+"~", file))
	},
	"the folder made anew": func(t testing.TB, file, text string) {
		must(t, os.RemoveAll(filepath.Dir(file)))
		if _, err := os.Stat(filepath.Dir(file)); err == nil {
			t.Skip("this system keeps a removed folder while it is watched, as Wine does")
		}
		must(t, os.Mkdir(filepath.Dir(file), 0o755))
		write(t, file, text)
	},
}

func watchLink(t testing.TB) (file string, changes <-chan presets.Change) {
	file = filepath.Join(t.TempDir(), "p.toml")
	target := filepath.Join(t.TempDir(), "target")
	write(t, target, "first")
	if !link(t, target, file) {
		write(t, file, "first")
	}
	changes = presets.Watch(t.Context(), filepath.Dir(file), file)
	await(t, changes, reads("first"))
	return file, changes
}

func TestEveryWayOfSavingIsSeen(t *testing.T) {
	for name, save := range saves {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file, changes := watchLink(t)
			for _, text := range []string{"second", "third"} {
				save(t, file, text)
				await(t, changes, reads(text))
			}
		})
	}
}

func TestAFloodOfEventsHidesNothing(t *testing.T) {
	file, changes := watchLink(t)
	write(t, file, "unread") // the watch now waits for us, and its events pile up
	for i := range 10000 {
		write(t, file+strconv.Itoa(i%2), "noise")
	}
	write(t, file, "last")
	await(t, changes, reads("last"))
}

// On Windows, the watch would hang if it added a folder while events were unread.
func TestBurstsOfChangesDoNotStopTheWatch(t *testing.T) {
	file := filepath.Join(t.TempDir(), "p.toml")
	changes := presets.Watch(t.Context(), filepath.Dir(file), file)
	for burst := range 5 {
		// This lasts through several looks at the folder.
		for began := time.Now(); time.Since(began) < 150*time.Millisecond; {
			for i := range 100 {
				write(t, file+strconv.Itoa(i), "noise")
			}
		}
		write(t, file, strconv.Itoa(burst))
		await(t, changes, reads(strconv.Itoa(burst)))
	}
}

func TestTheListAndAMissingFileAreReported(t *testing.T) {
	file, changes := watchLink(t)
	write(t, filepath.Join(filepath.Dir(file), "new.toml"), "")
	await(t, changes, func(c presets.Change) bool { return len(c.Entries) == 2 })
	must(t, os.Remove(file))
	await(t, changes, func(c presets.Change) bool { return c.Err != nil && len(c.Entries) == 1 })
}

// BenchmarkReload measures the time from a save to the change.
// The target is 250 ms.
func BenchmarkReload(b *testing.B) {
	for name, save := range saves {
		b.Run(name, func(b *testing.B) {
			file, changes := watchLink(b)
			var worst time.Duration
			for i := range 10 {
				began := time.Now()
				save(b, file, strconv.Itoa(i))
				await(b, changes, reads(strconv.Itoa(i)))
				worst = max(worst, time.Since(began))
				time.Sleep(100 * time.Millisecond)
			}
			b.ReportMetric(worst.Seconds()*1000, "worst-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}
