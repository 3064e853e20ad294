// Command loopscope is a debugger for time in games.
package main

import (
	"os"

	"github.com/loopscope/loopscope/inspector/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
