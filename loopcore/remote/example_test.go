package remote_test

import (
	"context"
	"log"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/loopcore/remote"
)

func ExampleAttach() {
	loop, err := loopcore.New(loopcore.UpdateFunc(func(float64) { /* the game */ }), loopcore.Defaults())
	if err != nil {
		log.Fatal(err)
	}
	defer remote.Attach(loop)()
	loop.Run(context.Background())
}
