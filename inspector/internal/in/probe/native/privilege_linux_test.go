package native

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// SkipIfPrivilegesAreOff is for a test that needs the system to heed a file's setuid and setgid bits.
func SkipIfPrivilegesAreOff(t *testing.T, path string) {
	if !honoursSetuid(path) {
		t.Skip("no program gains privileges here")
	}
}

func TestWhatAProgramGainsIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game")
	if err := os.WriteFile(path, nil, 0o700); err != nil {
		t.Fatal(err)
	}
	SkipIfPrivilegesAreOff(t, path)
	owner, group := os.Getuid(), os.Getgid()
	for _, c := range []struct {
		mode        os.FileMode
		user, group int
		want        string
	}{
		{0o755, owner + 1, group + 1, ""},
		{0o755 | os.ModeSetuid, owner + 1, group, "is setuid"},
		{0o755 | os.ModeSetuid, owner, group + 1, ""},
		{0o755 | os.ModeSetgid, owner, group + 1, "is setgid"},
		{0o755 | os.ModeSetgid, owner + 1, group, ""},
	} {
		if err := os.Chmod(path, c.mode); err != nil {
			t.Fatal(err)
		}
		if got := privilegeOf(path, c.user, c.group); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}

	t.Run("capabilities", func(t *testing.T) {
		// This is a vfs_cap_data of revision 2, which permits CAP_SYS_NICE.
		capabilities := [20]byte{3: 2, 6: 0x80}
		if err := unix.Setxattr(path, "security.capability", capabilities[:], 0); err != nil {
			t.Skip("capabilities cannot be set here:", err)
		}
		if user, root := privilegeOf(path, 1, group), privilegeOf(path, 0, group); user != "has file capabilities" || root != "" {
			t.Errorf("a user gets %q, and root %q", user, root)
		}
	})
}
