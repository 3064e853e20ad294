package packed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEveryRowComesBackAsItWas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	extremes := []int64{math.MinInt64, math.MaxInt64, 0, -1}
	for _, rows := range []int{0, 1, 2, 3, 1000} {
		for noiseBits := range 65 {
			var values []int64
			for row := range int64(rows) {
				noise := int64(random.Uint64() >> (64 - noiseBits))
				values = append(values, 7, noise, -noise, 1e15+row*16e6+noise, row*(math.MaxInt64/300), extremes[random.IntN(len(extremes))])
			}
			got := make([]int64, 6)
			table := Pack(values, len(got))
			if table.Len() != rows {
				t.Fatalf("%d rows became %d", rows, table.Len())
			}
			for row := range rows {
				table.Read(row, got)
				if want := values[row*len(got):][:len(got)]; !slices.Equal(got, want) {
					t.Fatalf("row %d of %d is %v, want %v", row, rows, got, want)
				}
			}
		}
	}
}

func TestOnlyNoiseTakesRoom(t *testing.T) {
	const rows, columns = 1000, 3
	var values []int64
	for row := range int64(rows) {
		values = append(values, math.MaxInt64, 1e15+row*16e6, 1e9+row*row%256)
	}
	if got, want := len(Pack(values, columns)), headBytes+columns*lineBytes+rows+wordBytes; got != want {
		t.Errorf("it takes %d bytes, want %d", got, want)
	}
}
