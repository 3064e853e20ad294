// Command embed is a small game with the inspector built in. Catch the ball
// with the left and right arrow keys.
package main

import (
	"log"

	"github.com/loopscope/loopscope/cmd/examples/embed/paddle"
	"github.com/loopscope/loopscope/inspector"
)

func main() {
	if err := inspector.Run(paddle.New, inspector.Options{Title: "Paddle"}); err != nil {
		log.Fatal(err)
	}
}
