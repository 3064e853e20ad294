package presets_test

import (
	"fmt"

	"github.com/loopscope/loopscope/loopcore"
	"github.com/loopscope/loopscope/presets"
)

func ExampleParse() {
	p, _ := presets.Parse("game.toml", []byte(`step = "120hz"`), nil)
	settings, _ := loopcore.Defaults().Apply(p.Settings)
	fmt.Println(settings.Step)

	_, err := presets.Parse("game.toml", []byte("step = 16"), nil)
	fmt.Println(err)
	// Output:
	// 1/120
	// game.toml:1: step 16 has no unit; write "16ms", "1/60" or "60hz"
}
