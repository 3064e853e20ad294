// Package quantile computes medians and quantiles, so that all rules compute them in the same way. A result is always
// one of the input values, never an average. So frames of 16.7 and 33.3 ms never get a median of 25 ms.
package quantile

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Of returns a quantile, such as 0.99 for the 99th percentile. The values must be sorted, and not empty.
func Of(sorted []float64, share float64) float64 {
	return stat.Quantile(share, stat.Empirical, sorted, nil)
}

// Median sorts values in place, and returns their median. values must not be empty. If two values are in the middle, it
// returns the larger.
func Median(values []float64) float64 {
	const justPastHalf = 0.5 + 1e-12
	slices.Sort(values)
	return Of(values, justPastHalf)
}

// MedianOf returns the median of number(item) over all items.
func MedianOf[T any](items []T, number func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = number(item)
	}
	return Median(values)
}
