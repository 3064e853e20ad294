package main

import "testing"

func TestWhatIsRefused(t *testing.T) {
	for statement, want := range map[string]int{
		"if v := f(); v > 0 {}":          0,
		"if err = f(); err != nil {}":    0,
		"if v, err = f(); err != nil {}": 0,
		"x, y = y, x":                    0,
		"a, b, c := f()":                 0,
		"if n++; n > 0 {}":               1,
		"if n += 2; n > 0 {}":            1,
		"if v = f(); v > 0 {}":           1,
		"if f(); done {}":                1,
		"if v, err = 1, f(); done {}":    1,
		"if a {} else if f(); b {}":      1,
		"switch v = f(); {}":             1,
		"a, b, c = 1, 2, 3":              1,
		"a, b, c := 1, 2, 3":             1,
	} {
		complaints, err := checkFile("x.go", "package x\nfunc x() {\n"+statement+"\n}")
		if err != nil || len(complaints) != want {
			t.Errorf("%s: %v, %v", statement, complaints, err)
		}
	}
}
