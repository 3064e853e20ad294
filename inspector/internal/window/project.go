package window

import (
	"fmt"

	"github.com/loopscope/loopscope/inspector/internal/judge/lines"
	"github.com/loopscope/loopscope/inspector/internal/session"
)

func askToSavePlay(ds *dialogs, project *session.Project, play session.MyPlay) {
	prompt := `Name the play. It goes into loopscope.toml, and a bare "loopscope check" then plays it, here or in CI.`
	ds.askForName("Save my play", prompt, project.UnusedName(), func(name string, _ bool) error { return project.SavePlay(name, play) })
}

// askToAccept asks why a faulty line may stay, and accepts it. It then checks again, because the verdict and the
// patch depend on the accepted lines.
func askToAccept(ds *dialogs, project *session.Project, check *session.Check, line lines.Line) {
	prompt := fmt.Sprintf("Say why %s:%d may stay as it is. The reason goes into loopscope.toml.", line.File, line.Line)
	ds.askForName("Accept this line", prompt, "It is only decoration", func(why string, _ bool) error {
		err := project.Accept(line, why)
		if err == nil {
			check.StartAgain()
		}
		return err
	})
}
