// Package native measures an unchanged Linux program. It preloads the probe, a C library, into the program. The probe's
// source is in library/, which this file embeds and compiles. docs/desktop.md says what the probe can see.
//
// The probe has no thread and no socket. It shares memory with loopscope: a control block, and a ring buffer of frames
// with the numbers that each frame drew. library/shared.h defines the layout. For Vulkan, the hooks in
// library/vulkan_*.c sit between the game and the loader, so a validation layer checks their calls too.
//
// # Live and modelled runs
//
// A live run is "loopscope attach": someone plays the game in real time. library/live.c controls the game's clock. A
// relay passes frames to the inspector, and commands to the probe, through a source.Feed.
//
// A modelled run is "loopscope check": the game gets a simulated clock and display. library/modelled.c plays a
// probe.Plan, and a recorder builds the same kind of probe.Trace as a page gives. process.Keep runs the game under a
// second loopscope process, which ends the game and removes its folder even if the first process is killed.
//
// In both kinds of run, a tracker finds the drawn numbers that move. Its rules are in ../series.go, and are tested on
// ../testdata/tracker.json.
//
// # How a stall gets its function
//
//  1. library/sampler.c copies the drawing thread's stack while the thread runs. procreader.go does so while the thread
//     is blocked. Neither needs frame pointers, perf or ptrace, so a debugger can still attach.
//  2. profiler.go holds a late frame back while unwind.go and functions.go turn the copies into function names. It
//     waits 1.5 s at most, or 20 s at a breakpoint.
//  3. The frame carries the resulting stacks.Profile in Report.Stacks, which package judge/sampled reads.
//
// The tests build the probe and their games twice: normally, and with the address and undefined-behaviour sanitizers.
package native

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

//go:embed library/*.c library/*.h
var librarySource embed.FS

// compilerFlags needs -O2 for correctness: the dlsym hook must end in a tail call. _FORTIFY_SOURCE is off because the
// fortified headers define some of the same functions as the hooks.
var compilerFlags = []string{"-std=gnu11", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE"}

// errNotLinux is the error on other systems. It tells the user what to do instead.
var errNotLinux = errors.New("loopscope can inspect an unchanged program only on Linux; " + useAClient)

const useAClient = `add a client to the game (see "loopscope client"), or record it with PresentMon or MangoHud and open that file`

// libraryName returns the built library's file name. The name contains a hash of the source, so one release never loads
// another release's library.
func libraryName() string {
	sum := sha256.New()
	fmt.Fprintln(sum, compilerFlags)
	names, _ := fs.Glob(librarySource, "library/*") // The pattern is well formed.
	for _, name := range names {
		data, _ := librarySource.ReadFile(name) // It was just listed.
		sum.Write(data)
	}
	return fmt.Sprintf("probe-%s-%x.so", runtime.GOARCH, sum.Sum(nil)[:6])
}

// FindLibrary returns the path of the built library: the one in our archive, or
// else one in the user's cache, which is built on first use.
func FindLibrary() (string, error) {
	if runtime.GOOS != "linux" {
		return "", errNotLinux
	}
	if program, err := os.Executable(); err == nil {
		shipped := filepath.Join(filepath.Dir(program), "..", "lib", "loopscope", libraryName())
		if isFile(shipped) {
			return shipped, nil
		}
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("the probe has no folder to be built in: %w", err)
	}
	folder := filepath.Join(cache, "loopscope")
	if cached := filepath.Join(folder, libraryName()); isFile(cached) {
		return cached, nil
	}
	return BuildLibrary(folder)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// BuildLibrary compiles the library into a folder, and returns its path. Several
// programs may do so at once.
func BuildLibrary(folder string, moreFlags ...string) (string, error) {
	compiler, err := findCompiler()
	if err != nil {
		return "", err
	}
	work, err := workFolderIn(folder)
	if err != nil {
		return "", fmt.Errorf("the probe cannot be built (XDG_CACHE_HOME can name another folder): %w", err)
	}
	defer func() { _ = os.RemoveAll(work) }()
	sources, _ := fs.Glob(librarySource, "library/*.c") // The pattern is well formed.
	const built = "probe.so"
	arguments := slices.Concat(compiler[1:], compilerFlags, moreFlags, sources, []string{"-o", built, "-ldl", "-lpthread"})
	cmd := exec.Command(compiler[0], arguments...)
	cmd.Dir = work
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s could not build the probe, which needs glibc and its headers (libc6-dev): %w\n%.2000s", compiler[0], err, output)
	}
	path := filepath.Join(folder, libraryName())
	return path, os.Rename(filepath.Join(work, built), path)
}

// workFolderIn creates a temporary folder inside folder, and copies the probe's source into it.
func workFolderIn(folder string) (string, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(folder, "building-")
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(work, librarySource); err != nil {
		return "", errors.Join(err, os.RemoveAll(work))
	}
	return work, nil
}

// findCompiler returns the C compiler's command. It may include flags, if CC has any.
func findCompiler() ([]string, error) {
	if named := strings.Fields(os.Getenv("CC")); len(named) > 0 {
		return named, nil
	}
	for _, name := range []string{"cc", "gcc", "clang"} {
		if _, err := exec.LookPath(name); err == nil {
			return []string{name}, nil
		}
	}
	return nil, errors.New("the probe needs a C compiler once; install gcc, or use loopscope's archive, which has the probe built")
}
