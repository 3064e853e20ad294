package native

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// site is a place in a program or a library. Unlike an address, it is the same in every run.
type site struct {
	path   string // It is empty for code that was made while the game ran.
	offset uint64
}

// region is a part of a file that a process has mapped.
type region struct {
	start, end uint64
	isCode     bool
	site
}

func (r region) holds(address uint64) bool { return address >= r.start && address < r.end }

// kernelCode stands for the path of the functions that the kernel maps into each process, such as its clock.
const kernelCode = "[vdso]"

func regionsOf(pid int64) (regions []region) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid)) // A process that has ended has none.
	for line := range strings.Lines(string(data)) {
		var r region
		var permissions string
		if _, err := fmt.Sscanf(line, "%x-%x %s %x", &r.start, &r.end, &permissions, &r.offset); err != nil {
			continue
		}
		r.isCode = strings.Contains(permissions, "x")
		if slash := strings.IndexByte(line, '/'); slash >= 0 {
			r.path = strings.TrimSpace(line[slash:])
		} else if strings.Contains(line, kernelCode) {
			r.path = kernelCode
		}
		regions = append(regions, r)
	}
	return regions
}

// addressBook turns one process's addresses into sites.
type addressBook struct {
	pid     int64
	regions []region
	// isFresh is set once the regions have been read for the present frame. Reading
	// them again for each of its calls could take seconds.
	isFresh bool
}

func (b *addressBook) siteOf(address uint64) site {
	holds := func(r region) bool { return r.holds(address) }
	if !b.isFresh && !slices.ContainsFunc(b.regions, holds) {
		b.regions = regionsOf(b.pid) // It may have loaded another library.
		b.isFresh = true
	}
	i := slices.IndexFunc(b.regions, holds)
	if i < 0 || b.regions[i].path == "" {
		return site{}
	}
	r := b.regions[i]
	return site{r.path, r.offset + address - r.start}
}
