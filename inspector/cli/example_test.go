package cli_test

import "github.com/loopscope/loopscope/inspector/cli"

func ExampleMain() {
	cli.Main([]string{"presets", "check", "classic", "--presets", ""})
	// Output: classic: ok
}
