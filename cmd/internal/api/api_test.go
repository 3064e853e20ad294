// Package api checks that what a release exported is still there. It is a module
// of its own, so that games which import loopscope do not depend on its tools.
package api

import (
	"bytes"
	"flag"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/loopscope/loopscope"

var release = flag.String("release", "", "write the present API as the baseline of the release with this name")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// public reports whether another module can import a package.
func public(p *packages.Package) bool {
	return p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/")
}

func presentAPI(t *testing.T) *apidiff.Module {
	config := &packages.Config{Dir: "../../..", Mode: packages.NeedName | packages.NeedTypes}
	loaded, err := packages.Load(config, "./...")
	must(t, err)
	if packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not compile")
	}
	api := &apidiff.Module{Path: modulePath}
	for _, p := range loaded {
		if public(p) {
			api.Packages = append(api.Packages, p.Types)
		}
	}
	return api
}

// A baseline is a folder with each package's export data, in a file that is
// named for the package's path with dots for its slashes.
func readBaseline(t *testing.T, dir string) *apidiff.Module {
	files, err := os.ReadDir(dir)
	must(t, err)
	api := &apidiff.Module{Path: modulePath}
	imports := map[string]*types.Package{}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file.Name()))
		must(t, err)
		path := modulePath + "/" + strings.ReplaceAll(strings.TrimSuffix(file.Name(), ".api"), ".", "/")
		p, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), imports, path)
		must(t, err)
		api.Packages = append(api.Packages, p)
	}
	return api
}

func writeBaseline(t *testing.T, dir string, api *apidiff.Module) {
	must(t, os.Mkdir(dir, 0o777))
	for _, p := range api.Packages {
		var data bytes.Buffer
		// An empty file set keeps the paths of the source files out of the baseline.
		must(t, gcexportdata.Write(&data, token.NewFileSet(), p))
		name := strings.ReplaceAll(strings.TrimPrefix(p.Path(), modulePath+"/"), "/", ".") + ".api"
		must(t, os.WriteFile(filepath.Join(dir, name), data.Bytes(), 0o666))
	}
}

func TestEveryReleasedAPIIsKept(t *testing.T) {
	present := presentAPI(t)
	if *release != "" {
		writeBaseline(t, filepath.Join("testdata", *release), present)
	}
	baselines, err := filepath.Glob("testdata/*")
	must(t, err)
	if len(baselines) == 0 {
		t.Fatal("there is no baseline to compare with")
	}
	for _, path := range baselines {
		released := readBaseline(t, path)
		if len(released.Packages) == 0 {
			t.Errorf("%s holds no package", path)
		}
		for _, change := range apidiff.ModuleChanges(released, present).Changes {
			if !change.Compatible {
				t.Errorf("against %s: %s", path, change.Message)
			}
		}
	}
}
