package site

import (
	"bytes"
	"compress/gzip"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

// The engine is these two files: our program, and Go's own script that runs it.
const (
	// A simple server does not compress files, so we ship the program gzipped, and the page unpacks it. The name
	// avoids ".gz", because some servers would then have the browser unpack it first.
	programFile = "course.wasm.gzip"
	runnerFile  = "wasm_exec.js"
)

const programPackage = "./inspector/internal/classroom/wasm"

// built holds the compiled engine, but only in the loopscope of a release archive. Other builds compile the engine
// on export.
//
//go:embed built
var built embed.FS

func findEngine(ctx context.Context, onBuild func()) (map[string][]byte, error) {
	program, err := built.ReadFile("built/" + programFile)
	if err == nil {
		runner, err := built.ReadFile("built/" + runnerFile)
		return map[string][]byte{programFile: program, runnerFile: runner}, err
	}
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("the course is compiled on first use, which needs Go on the PATH; install it, or use loopscope's archive, which has the course compiled")
	}
	onBuild()
	files, err := buildEngine(ctx)
	if err != nil {
		return nil, fmt.Errorf("the course could not be compiled (loopscope's archive has it ready): %w", err)
	}
	return files, nil
}

// buildEngine compiles the engine from the source as it is now. It caches nothing, because Go's build cache makes
// the next build quick.
func buildEngine(ctx context.Context) (map[string][]byte, error) {
	root, err := findSource(ctx)
	if err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp("", "loopscope-course-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	path := filepath.Join(work, "course.wasm")
	if _, err := runGo(ctx, root, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", path, programPackage); err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	goRoot, err := runGo(ctx, root, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	runner, err := os.ReadFile(filepath.Join(goRoot, "lib", "wasm", runnerFile))
	return map[string][]byte{programFile: compressed(program), runnerFile: runner}, err
}

func compressed(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data) // Writing to a buffer cannot fail.
	_ = writer.Close()
	return packed.Bytes()
}

// findSource returns the folder that this program was built from. If that has gone, Go fetches the same version again.
func findSource(ctx context.Context) (string, error) {
	_, thisFile, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(thisFile), "..", "..", "..", "..")
	if _, err := os.Stat(filepath.Join(root, programPackage)); err == nil && filepath.IsAbs(root) {
		return root, nil
	}
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Main.Sum == "" {
		return "", errors.New("the checkout that this loopscope was built from is not there; build it again")
	}
	module := info.Main.Path + "@" + info.Main.Version
	if _, err := runGo(ctx, os.TempDir(), "mod", "download", module); err != nil {
		return "", err
	}
	return runGo(ctx, os.TempDir(), "list", "-m", "-f", "{{.Dir}}", module)
}

func runGo(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off")
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%.2000s", args[0], err, &complaints)
	}
	return strings.TrimSpace(string(out)), nil
}
