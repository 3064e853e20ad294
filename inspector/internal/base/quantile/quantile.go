// Package quantile gives the one median, and the one quantile, that all the rules use.
// Each is one of the values themselves, so a frame time is never made up between two clumps.
package quantile

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Of takes sorted values, of which there must be some.
func Of(sorted []float64, share float64) float64 {
	return stat.Quantile(share, stat.Empirical, sorted, nil)
}

// Median sorts the values, of which there must be some. Of two in the middle, it takes the larger.
func Median(values []float64) float64 {
	const justPastHalf = 0.5 + 1e-12
	slices.Sort(values)
	return Of(values, justPastHalf)
}

// MedianOf is the median of a number that each item has.
func MedianOf[T any](items []T, number func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = number(item)
	}
	return Median(values)
}
