package process

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// listed is a process as /proc lists it. On systems without /proc, no processes are listed.
type listed struct{ id, parent, session int }

func listProcesses() (all []listed) {
	entries, _ := os.ReadDir("/proc") // Without /proc, the list is empty.
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id)) // It may have just ended.
		// Skip past the process name, which is in parentheses and may contain any character.
		afterName := string(data[strings.LastIndexByte(string(data), ')')+1:])
		p := listed{id: id}
		var state string
		var group int
		if _, err := fmt.Sscan(afterName, &state, &p.parent, &group, &p.session); err == nil {
			all = append(all, p)
		}
	}
	return all
}

// InSession returns the IDs of a session's processes, in rising order. Each game that we start leads its own session.
func InSession(session int) (ids []int) {
	for _, p := range listProcesses() {
		if p.session == session {
			ids = append(ids, p.id)
		}
	}
	slices.Sort(ids)
	return ids
}

func descendantsOf(ancestor int) []int {
	children := map[int][]int{}
	for _, p := range listProcesses() {
		children[p.parent] = append(children[p.parent], p.id)
	}
	ids := slices.Clone(children[ancestor])
	for i := 0; i < len(ids); i++ {
		ids = append(ids, children[ids[i]]...)
	}
	slices.Sort(ids)
	return ids
}
