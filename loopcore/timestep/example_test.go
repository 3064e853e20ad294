package timestep_test

import (
	"fmt"
	"time"

	"github.com/loopscope/loopscope/loopcore/timestep"
)

func Example() {
	kind, _ := timestep.Lookup("fixed")
	a := kind.New(timestep.Config{Step: timestep.Hz(100), Slow: 1, MaxFrame: time.Second}, 0)
	if t := 25 * time.Millisecond; a.See(t) {
		a.Add(t)
		for dt, due := a.Next(); due; dt, due = a.Next() {
			fmt.Println("update", dt)
			a.Subtract()
		}
		fmt.Println("draw", a.State().Alpha)
	}
	// Output:
	// update 0.01
	// update 0.01
	// draw 0.5
}
