package native

import "golang.org/x/sys/unix"

// honoursSetuid reports whether the system would grant the privileges of the file at path. It would not on a disk
// mounted nosuid, or in a sandbox that sets no_new_privs.
func honoursSetuid(path string) bool {
	var disk unix.Statfs_t
	gainsNone, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) // If this fails, the kernel has no such setting.
	return unix.Statfs(path, &disk) == nil && disk.Flags&unix.ST_NOSUID == 0 && gainsNone != 1
}

// privilegeOf says which privilege a program gains when this user starts it, such as "is setuid". It returns "" for
// none. The loader does not preload the probe into a program that gains a privilege.
func privilegeOf(path string, user, group int) string {
	var file unix.Stat_t
	if unix.Stat(path, &file) != nil || !honoursSetuid(path) {
		return ""
	}
	const setgid = unix.S_ISGID | unix.S_IXGRP
	_, noCapabilities := unix.Getxattr(path, "security.capability", nil)
	switch {
	case file.Mode&unix.S_ISUID != 0 && int(file.Uid) != user:
		return "is setuid"
	case file.Mode&setgid == setgid && int(file.Gid) != group:
		return "is setgid"
	case noCapabilities == nil && user != 0:
		return "has file capabilities"
	}
	return ""
}
