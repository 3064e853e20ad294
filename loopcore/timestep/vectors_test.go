package timestep

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

func config() Config { return Config{Step: Hz(60), Slow: 1, MaxFrame: time.Second} }

func start(t testing.TB, name string, c Config) Algorithm {
	t.Helper()
	kind, ok := Lookup(name)
	if !ok {
		t.Fatalf("no algorithm %q", name)
	}
	return kind.New(c, 0)
}

// frame offers one timestamp, and returns -1 updates if it was skipped.
func frame(a Algorithm, now time.Duration) (updates int) {
	if !a.See(now) {
		return -1
	}
	a.Add(now)
	for _, due := a.Next(); due; _, due = a.Next() {
		a.Subtract()
		updates++
	}
	return updates
}

func readVector(t *testing.T, path string) (times []time.Duration, rows [][]string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if rows, err = csv.NewReader(strings.NewReader(string(data))).ReadAll(); err != nil {
		t.Fatal(err)
	}
	var now time.Duration
	for _, row := range rows[1:] {
		ms, err := strconv.ParseFloat(row[0], 64)
		if err != nil {
			t.Fatal(err)
		}
		now += time.Duration(math.Round(ms * 1e6))
		times = append(times, now)
	}
	return times, rows
}

func TestEveryCellMatchesTheOriginals(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.csv")
	if len(paths) == 0 {
		t.Fatal("no vectors")
	}
	for _, path := range paths {
		times, rows := readVector(t, path)
		for col, title := range rows[0][1:] {
			t.Run(filepath.Base(path)+"/"+title, func(t *testing.T) {
				c := config()
				name, flag, _ := strings.Cut(title, " ")
				switch key, value, _ := strings.Cut(flag, "="); key {
				case "slow":
					c.Slow, _ = strconv.ParseFloat(value, 64)
				case "fps":
					c.FPS, _ = strconv.ParseFloat(value, 64)
				}
				a := start(t, name, c)
				for i, now := range times {
					n := frame(a, now)
					got := strings.Replace(strconv.Itoa(n), "-1", "-", 1)
					if want := rows[i+1][col+1]; got != want {
						t.Fatalf("row %d: %s updates, want %s", i+1, got, want)
					}
					a = a.Clone()
				}
			})
		}
	}
}

func TestSmoothIsSteadyOnRecordedFrames(t *testing.T) {
	for _, c := range []struct {
		file          string
		usual, atMost int
	}{{"60hz-exact", 1, 0}, {"60hz-jitter", 1, 0}, {"30hz-jitter", 2, 0}, {"59.94hz-jitter", 1, 3}} {
		times, _ := readVector(t, "testdata/"+c.file+".csv")
		a := start(t, "smooth", config())
		odd := 0
		for _, now := range times {
			if n := frame(a, now); n != c.usual {
				odd++
			}
		}
		if odd > c.atMost {
			t.Errorf("%s: %d frames off the pattern, want at most %d", c.file, odd, c.atMost)
		}
	}
}
