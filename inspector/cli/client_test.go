package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/inspector/internal/out/clients"
)

const clientFiles = "inspector/internal/out/clients/files/"

func TestEachClientIsPrintedAsItIs(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"c", "godot3", "godot4"} {
		client, found := clients.Find(name)
		if !found || string(loopscope(t, "client", name)) != client.Source {
			t.Errorf("client %s does not print its source", name)
		}
	}
}

func expectClient(t *testing.T, wantStatus int, wantText string, args ...string) {
	t.Helper()
	cmd := command(t, "client", args...)
	out, _ := cmd.CombinedOutput() // The status is checked below.
	if status := cmd.ProcessState.ExitCode(); status != wantStatus || !strings.Contains(string(out), wantText) {
		t.Errorf("client %v exits %d, and says: %.300s", args, status, out)
	}
}

func TestAClientReplacesAFileThatDiffersOnlyByForce(t *testing.T) {
	t.Parallel()
	header := read(t, clientFiles+"loopscope.h")
	path := filepath.Join(t.TempDir(), "src", "loopscope.h")
	expectFile := func(want string) {
		t.Helper()
		got, err := os.ReadFile(path)
		if err != nil || string(got) != want {
			t.Errorf("the file starts with %.20q, and not %.20q: %v", got, want, err)
		}
	}
	expectClient(t, 0, "Wrote", "c", "-o", path)
	expectFile(header)
	expectClient(t, 0, "up to date", "c", "-o", path)

	edited := "//" + header[2:]
	must(t, os.WriteFile(path, []byte(edited), 0o644))
	expectClient(t, 1, "--force replaces it", "c", "-o", path)
	expectFile(edited)
	expectClient(t, 0, "Wrote", "c", "-o", path, "--force")
	expectFile(header)
	expectClient(t, 1, "not a regular file", "c", "-o", filepath.Dir(path), "--force")
}

func TestAWrongClientNameListsTheRightOnes(t *testing.T) {
	t.Parallel()
	expectClient(t, 2, `there is no client "godot"; use one of c, godot3, godot4`, "godot")
	expectClient(t, 2, "needs one of c, godot3, godot4")
}
