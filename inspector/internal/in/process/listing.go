package process

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// listed is a process as Linux lists it. Other systems list none.
type listed struct{ id, parent, session int }

func listProcesses() (all []listed) {
	entries, _ := os.ReadDir("/proc") // With no such folder, none are known.
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id)) // It may have just ended.
		// The name, which is in brackets, may hold anything.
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

// InSession lists a session's processes, in order of their IDs. A game that we start leads one of its own.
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
