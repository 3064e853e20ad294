package native

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// site is an offset in a program or a library file. Unlike an address, it is the same in every run.
type site struct {
	path   string // It is empty for generated (JIT) code.
	offset uint64
}

// region is one memory mapping of a process: a line of /proc/PID/maps.
type region struct {
	start, end uint64
	isCode     bool
	site
}

func (r region) holds(address uint64) bool { return address >= r.start && address < r.end }

// kernelCode is the path used for the vDSO: the code that the kernel maps into every process, such as clock_gettime.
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

// addressResolver turns one process's addresses into sites.
type addressResolver struct {
	pid     int64
	regions []region
	// isFresh is set once the regions have been read during the current frame. Reading them again for each draw call
	// could take seconds.
	isFresh bool
}

func (b *addressResolver) siteOf(address uint64) site {
	holds := func(r region) bool { return r.holds(address) }
	if !b.isFresh && !slices.ContainsFunc(b.regions, holds) {
		b.regions = regionsOf(b.pid) // The game may have loaded another library.
		b.isFresh = true
	}
	i := slices.IndexFunc(b.regions, holds)
	if i < 0 || b.regions[i].path == "" {
		return site{}
	}
	r := b.regions[i]
	return site{r.path, r.offset + address - r.start}
}
