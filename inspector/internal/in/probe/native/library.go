// Package native measures a Linux program that was not changed for us, through a
// C library that is preloaded into it. The library's source is in library/, and
// docs/desktop.md says what it can see.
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

// compilerFlags has -O2 for more than speed: the hook of dlsym must end in a jump.
// The fortified headers would define some of the functions that the hooks do.
var compilerFlags = []string{"-std=gnu11", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE"}

// errNotLinux says what to do instead.
var errNotLinux = errors.New("only on Linux can loopscope see into a program that was not changed for it; " + useAClient)

const useAClient = `add a client to the game (see "loopscope client"), or record it with PresentMon or MangoHud and open that file`

// libraryName holds a hash of the source, so that no release ever loads another's library.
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

// workFolderIn makes a new folder that holds the source.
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

// findCompiler returns a command, which may have flags of its own.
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
