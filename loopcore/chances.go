package loopcore

import (
	"time"

	"github.com/loopscope/loopscope/loopcore/packed"
)

// chanceList stores the chances to draw of one journal segment. It is compressed when the next segment begins.
type chanceList struct {
	open   []chance
	packed packed.Table
}

const chanceColumns = 6

func (l *chanceList) count() int { return len(l.open) + l.packed.Len() }

// room returns the list's capacity in chances, counting packed chances as if they were unpacked.
func (l *chanceList) room() int { return cap(l.open) + l.packed.Len() }

func (l *chanceList) at(i int) chance {
	if i < len(l.open) {
		return l.open[i]
	}
	var row [chanceColumns]int64
	l.packed.Read(i, row[:])
	return chance{
		display: time.Duration(row[0]),
		read:    time.Duration(row[0] + row[1]),
		number:  row[2],
		slack:   time.Duration(row[3]),
		live:    row[4] == 1,
		forced:  row[5] == 1,
	}
}

func (l *chanceList) pack() {
	l.packed = packEach(l.open, chanceColumns, func(values []int64, c chance) []int64 {
		return append(values, int64(c.display), int64(c.read-c.display), c.number, int64(c.slack), oneIf(c.live), oneIf(c.forced))
	})
	l.open = nil
}

// keep drops all but the first n chances, and lets more be added.
func (l *chanceList) keep(n int) {
	*l = chanceList{open: unpackEach(0, int32(n), l.at)}
}

func oneIf(isSet bool) int64 {
	if isSet {
		return 1
	}
	return 0
}
