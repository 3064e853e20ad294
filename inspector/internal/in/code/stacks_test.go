package code

import (
	"strings"
	"testing"
)

func TestTheNameOfAFunctionComesFromItsSource(t *testing.T) {
	// The bar is where a source map puts the function.
	for source, want := range map[string]string{
		"export function rebuild|(world) {":                     "rebuild",
		"|function rebuild<T>(world: T): void {":                "rebuild",
		"const rebuild = |(world: World): void => {":            "rebuild",
		"  rebuild: async |function (world) {":                  "rebuild",
		"  private rebuild|(world: World, full = true): void {": "rebuild",
		"  |rebuild(\n    world,\n  ) {":                        "rebuild",
		"  this.rebuild = |world => {":                          "rebuild",
		"  const tiles = all.map(|(tile) => tile.id);":          "",
		"function outer() { all.forEach(|(tile) => {":           "",
	} {
		file := newFile("a.ts", "// A first line.\n"+strings.Replace(source, "|", "", 1))
		place := Place{File: file, Offset: len("// A first line.\n") + strings.Index(source, "|")}
		if got := place.FunctionHere(); got != want {
			t.Errorf("%q gives %q, want %q", source, got, want)
		}
	}
}
