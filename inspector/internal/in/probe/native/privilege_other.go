//go:build !linux

package native

func privilegeOf(string, int, int) string { return "" }
