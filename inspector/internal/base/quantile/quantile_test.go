package quantile

import (
	"math/rand/v2"
	"testing"
)

func TestTheMedianIsTheUpperMiddleValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{1, 2, 3, 4, 64, 65, 100_000} {
		got := MedianOf(random.Perm(count), func(value int) float64 { return float64(value) })
		if want := count / 2; got != float64(want) {
			t.Errorf("the median of the first %d whole numbers is %v, want %d", count, got, want)
		}
	}
}
