package captures

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// split appends up to n cells of a line, without their padding or quotes.
// encoding/csv would parse all of a row's hundred cells for the four that are
// needed, and would let one stray quote swallow the rest of the file.
func split(cells [][]byte, line []byte, delimiter byte, n int) [][]byte {
	for len(cells) < n {
		for len(line) > 0 && line[0] == ' ' {
			line = line[1:]
		}
		from := 0
		if len(line) > 0 && line[0] == '"' {
			from = closingQuote(line)
		}
		end := bytes.IndexByte(line[from:], delimiter)
		if end < 0 {
			return append(cells, trim(line))
		}
		cells = append(cells, trim(line[:from+end]))
		line = line[from+end+1:]
	}
	return cells
}

// closingQuote finds the end of the quoted cell that starts a line. It returns 0
// if there is none. A doubled quote is part of the cell.
func closingQuote(line []byte) int {
	for i := 1; i < len(line); i++ {
		if line[i] != '"' {
			continue
		}
		if i+1 == len(line) || line[i+1] != '"' {
			return i
		}
		i++
	}
	return 0
}

// unwrap returns the original row if a spreadsheet saved the whole row as one quoted cell.
func unwrap(line []byte) []byte {
	row := bytes.TrimRight(line, ",;\t")
	if len(row) < 2 || row[0] != '"' || closingQuote(row) != len(row)-1 {
		return line
	}
	return bytes.ReplaceAll(row[1:len(row)-1], []byte(`""`), []byte(`"`))
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func trim(cell []byte) []byte {
	// Nearly every cell is a bare number, and this saves about a fifth of the time to read a file.
	if len(cell) > 0 && isDigit(cell[0]) && isDigit(cell[len(cell)-1]) {
		return cell
	}
	cell = bytes.TrimSpace(cell)
	if n := len(cell); n >= 2 && cell[0] == '"' && cell[n-1] == '"' {
		return bytes.TrimSpace(cell[1 : n-1])
	}
	return cell
}

// numbers parses a column of numbers. It learns from the cells whether the decimal mark is a point or a comma.
type numbers struct {
	point byte // This is the decimal mark, or 0 until one is seen.

	whole    int // This counts cells with no decimal mark.
	doubtful int // This counts cells like 1,250, where the comma may separate thousands.
	sure     int // This counts cells that certainly have a decimal mark.
}

// ungroup removes a space or an apostrophe that stands between thousands.
func ungroup(text string) string {
	text = strings.TrimSuffix(strings.TrimSuffix(spaces.Replace(text), "ms"), " ")
	if strings.Contains(text, " ") && grouped.MatchString(text) {
		return strings.ReplaceAll(text, " ", "")
	}
	return text
}

var (
	spaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\xa0", " ", "'", " ", "’", " ")
	// The leading space was an apostrophe, which spreadsheets put before text.
	grouped = regexp.MustCompile(`^ ?\d{1,3}( \d{3})*([.,]\d*)?$`)
)

// ambiguous reports whether the column is mostly whole numbers, with a few like 1,250. Those could mean 1.25 or 1250.
func (n *numbers) ambiguous() bool { return n.sure == 0 && n.doubtful > 0 && n.whole > 2*n.doubtful }

func (n *numbers) parse(cell []byte) (float64, bool) {
	if n.point != ',' {
		if v, ok := parsePlain(cell); ok {
			if n.point == 0 && bytes.IndexByte(cell, '.') >= 0 {
				n.point = '.'
				n.sure++
			}
			n.whole++ // This also counts cells with a point, but ambiguous ignores the count once a point is seen.
			return v, true
		}
	}
	text := ungroup(string(cell))
	if at := strings.LastIndexAny(text, ".,"); at >= 0 {
		mark := text[at]
		other := strings.Replace(".,", text[at:at+1], "", 1)
		const groupDigits = 3
		mayBeThousands := len(text[at+1:]) == groupDigits && !strings.Contains(text, other)
		// Reject 1,234 in a column of numbers such as 16.7. It could mean 1234 or 1.234.
		if n.point != 0 && mark != n.point && mayBeThousands {
			return 0, false
		}
		if mark == ',' && mayBeThousands {
			n.doubtful++
		} else {
			n.sure++
		}
		text = strings.ReplaceAll(text[:at], other, "") + "." + text[at+1:]
		if _, err := strconv.ParseFloat(text, 64); err == nil && n.point == 0 {
			n.point = mark
		}
	} else {
		n.whole++
	}
	v, err := strconv.ParseFloat(text, 64)
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

// parsePlain is the fast path. It accepts only digits, with at most one decimal point.
func parsePlain(cell []byte) (float64, bool) {
	var digits uint64
	point := -1
	for i, c := range cell {
		switch {
		case c >= '0' && c <= '9':
			digits = digits*10 + uint64(c-'0')
		case c == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	const mostDigits = 19 // More digits could overflow a uint64.
	onlyPoint := len(cell) == 1 && point == 0
	if len(cell) == 0 || len(cell) > mostDigits || onlyPoint {
		return 0, false
	}
	if point < 0 {
		return float64(digits), true
	}
	return float64(digits) / math.Pow10(len(cell)-point-1), true
}
