package readable

import "fmt"

// Bytes formats a size in B, kB, MB or GB, such as "1.5 MB".
func Bytes[N int64 | float64](size N) string {
	switch n := float64(size); {
	case n >= 1e9:
		return fmt.Sprintf("%.2f GB", n/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1f MB", n/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1f kB", n/1e3)
	default:
		return fmt.Sprintf("%.0f B", n)
	}
}
