package findings

// largestCounted limits a histogram's memory. It is ten times the highest allowed limit on updates per frame.
const largestCounted = 1_000_000

// histogram counts how often each whole number occurred.
type histogram []int

func (h *histogram) add(value int) {
	value = min(max(value, 0), largestCounted)
	if missing := value + 1 - len(*h); missing > 0 {
		*h = append(*h, make([]int, missing)...)
	}
	(*h)[value]++
}

// around counts the values above and below the usual one, and all values.
func (h histogram) around(usual int) (over, under, all int) {
	for value, count := range h {
		all += count
		if value > usual {
			over += count
		} else if value < usual {
			under += count
		}
	}
	return over, under, all
}

// values lists the numbers that occurred at least once, in rising order.
func (h histogram) values() []int {
	var values []int
	for value, count := range h {
		if count > 0 {
			values = append(values, value)
		}
	}
	return values
}
