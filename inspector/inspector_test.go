package inspector

import (
	"fmt"
	"testing"
	"time"

	"github.com/AllenDang/cimgui-go/imgui"
	"github.com/AllenDang/giu"

	"github.com/loopscope/loopscope/cmd/examples/embed/paddle"
	"github.com/loopscope/loopscope/loopcore"
)

func TestPanelsWorkInAnotherProgramsWindow(t *testing.T) {
	context := imgui.CreateContext()
	defer imgui.DestroyContextV(context)
	giu.Context = giu.CreateContext(nil)
	io := imgui.CurrentIO()
	io.SetIniFilename("")
	io.SetDisplaySize(imgui.Vec2{X: 1280, Y: 800})
	io.SetBackendFlags(imgui.BackendFlagsRendererHasTextures | imgui.BackendFlagsRendererHasVtxOffset)

	i, err := New(paddle.New, Options{PresetDir: t.TempDir(), Settings: loopcore.Patch{"step": "1/200"}})
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); i.session.Run.Lane().Status.Frame.Tick < 10; time.Sleep(time.Millisecond) {
		imgui.NewFrame()
		i.Update()
		for n, panel := range []func(){i.Toolbar, i.Settings, i.Scene, i.Graphs, i.Details} {
			giu.Child().ID(giu.ID(fmt.Sprint(n))).Size(600, 200).Layout(giu.Custom(panel)).Build()
		}
		imgui.Render()
		if time.Now().After(deadline) {
			t.Fatal("the game never ran")
		}
	}
	if lane := i.session.Run.Lane(); lane.Status.Frame.Step != 0.005 || len(lane.Canvas.Shapes) == 0 || !lane.Status.CanRewind {
		t.Errorf("%+v", lane.Status)
	}
	if err := i.Close(); err != nil {
		t.Fatal(err)
	}
}
