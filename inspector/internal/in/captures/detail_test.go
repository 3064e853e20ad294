package captures

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/loopscope/loopscope/loopcore"
)

func toldOf(t *testing.T, text string) (c *Capture, told []FrameMetrics) {
	t.Helper()
	c, s := chosenStream(t, text)
	if err := s.Each(func(r *loopcore.Report) { told = append(told, MetricsOf(r)) }); err != nil {
		t.Fatal(err)
	}
	return c, told
}

func TestUnrealsLastTwoLinesAreNoFrames(t *testing.T) {
	const header = "EVENTS,FrameTime,GameThreadTime,RenderThreadTime,GPUTime"
	text := header + "\n,16.5,4,6,9\n[Load]##0.2,17,8,5,9,0.25\n" + header + ",Added\n[HasHeaderRowAtEnd],1,[cpu],Some CPU,[commandline],\" -a,b\"\n"
	for _, saved := range []string{text, strings.NewReplacer(",", ";", ".", ",", "\n", ";;\r\n").Replace(text)} {
		c, told := toldOf(t, saved)
		got := fmt.Sprint(c.Format, " ", c.Unusable, c.System, len(told), told[0].CPUMS, told[1].CPUMS, told[1].GPUMS)
		if want := "Unreal 0 [{cpu Some CPU}] 2 6 8 9"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCapFrameXTellsOfTheCPUAndOfItsSensors(t *testing.T) {
	const frames = `"CaptureData":{"MsBetweenPresents":[100,100,100],"CpuActive":[3,4,5],"PresentMode":[4,4,4],"SyncInterval":[1,1,1]}`
	const load = `"/nvidiagpu/0/load/0":{"Values":[50,98]}`
	for sensors, want := range map[string]string{
		`"SensorData2":{"MeasureTime":{"Values":[0.1,0.3]},` + load + `}`:                                     "50 98",
		`"SensorData":{"MeasureTime":[0.1,0.3],"GpuUsage":[50,98]}`:                                           "50 98",
		`"SensorData2":{"MeasureTime":{"Values":[0.1,0.3]},"/amdgpu/0/load/0":{"Values":[1,1]},` + load + `}`: "NaN NaN",
	} {
		_, told := toldOf(t, `{"Runs":[{`+frames+","+sensors+"}]}")
		last := told[2]
		if got := fmt.Sprint(told[0].GPULoadPercent, last.GPULoadPercent); got != want || last.CPUMS != 5 || !last.IsComposed || last.SyncInterval != 1 {
			t.Errorf("%s: %+v", sensors, told)
		}
	}
}

func TestGeneratedFramesAddTimeOnlyIfTheyArePresents(t *testing.T) {
	for name, rows := range map[string]string{
		"one present":  "AMD AFMF,25,25,10\nApplication,25,25,15\nAMD AFMF,50,25,10\nApplication,50,25,15\n",
		"two presents": "XeSS-FG,12.5,12.5,10\nApplication,25,12.5,15\nXeSS-FG,37.5,12.5,10\nApplication,50,12.5,15\n",
	} {
		text := "FrameType,TimeInMs,MsBetweenPresents,MsBetweenDisplayChange\n" + rows
		_, s := chosenStream(t, text)
		_, told := toldOf(t, text)
		if got := fmt.Sprint(intervalsOf(t, s), told[1].Generated, told[1].ShownMS); got != "[25ms 25ms] 1 15" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestOnlyABriefOtherPresentModeIsSetApart(t *testing.T) {
	// Each letter is a second: c for composed, and h for a hardware flip.
	for seconds, want := range map[string]string{
		"cchhhhhhhh":     "xxx.......",
		"hhhhcchhhh":     "...xxxx...",
		"hhhhccccch":     "...xx...xx",
		"hhhhchhchhhhhh": "...xxxxxx.....",
		"chchchchch":     "..........",
	} {
		text := "Application,PresentMode,MsBetweenPresents\n"
		for _, letter := range seconds {
			mode := map[rune]string{'c': "Composed: Flip", 'h': "Hardware Composed: Independent Flip"}[letter]
			text += strings.Repeat("g.exe,"+mode+",10\n", 100)
		}
		_, told := toldOf(t, text)
		got := ""
		for second := range slices.Chunk(told, 100) {
			got += map[bool]string{true: "x", false: "."}[slices.ContainsFunc(second, func(t FrameMetrics) bool { return t.IsModeChange })]
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", seconds, got, want)
		}
	}
}
