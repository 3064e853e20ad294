package spool

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// noisyRows do not pack, so they take three times what a list holds in memory.
const noisyRows = 3*maxHeldBytes/8 + 5

func noisyRow(i int) []int64 { return []int64{int64(i), int64(rand.NewPCG(1, uint64(i)).Uint64())} }

func noisyList(t *testing.T, tempDir string) *List {
	t.Setenv("TMPDIR", tempDir)
	t.Setenv("TMP", tempDir)
	l := new(List)
	for i := range noisyRows {
		l.Add(noisyRow(i)...)
	}
	t.Cleanup(func() { l.file.Close() })
	return l
}

func expectEveryRow(t *testing.T, l *List) {
	t.Helper()
	reader := l.Reader()
	expect := func(i int) {
		if got := reader.Row(i); !slices.Equal(got, noisyRow(i)) {
			t.Fatalf("row %d is %v, want %v", i, got, noisyRow(i))
		}
	}
	for i := range noisyRows {
		expect(i)
	}
	for i := noisyRows - 1; i >= 0; i -= 999 {
		expect(i)
	}
	if l.Len() != noisyRows || l.Err() != nil {
		t.Errorf("it has %d rows, and %v", l.Len(), l.Err())
	}
}

func TestALongListLeavesMemoryAndNoFileBehind(t *testing.T) {
	dir := t.TempDir()
	l := noisyList(t, dir)
	expectEveryRow(t, l)
	if l.heldBytes > maxHeldBytes*11/10 {
		t.Errorf("it holds %d bytes", l.heldBytes)
	}
	l.file.Close()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestWithNoTemporaryFolderAListStaysInMemory(t *testing.T) {
	expectEveryRow(t, noisyList(t, filepath.Join(t.TempDir(), "missing")))
}

func TestRowsThatCannotBeReadBackAreAnError(t *testing.T) {
	l := noisyList(t, t.TempDir())
	l.file.Close()
	if row := l.Reader().Row(noisyRows / 2); !slices.Equal(row, []int64{0, 0}) || l.Err() == nil {
		t.Errorf("got %v and %v", row, l.Err())
	}
}
