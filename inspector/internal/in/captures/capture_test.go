package captures

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/loopscope/loopscope/loopcore"
)

// Each of these holds the same three frames.
var samples = map[string]string{
	"PresentMon 1":   "Application,ProcessID,SwapChainAddress,msBetweenPresents,Dropped\ndwm.exe,1,0x1,5.0,0\ng.exe,2,0x2,16.5,0\ndwm.exe,1,0x1,5.0,0\ng.exe,2,0x2,17.25,1\ndwm.exe,1,0x1,5.0,0\ndwm.exe,1,0x1,5.0,0\ng.exe,2,0x2,1200.5,0",
	"PresentMon 2.0": "Application,ProcessID,CPUBusy,CPUWait\ng.exe,2,16.0,0.5\ng.exe,2,17.0,0.25\ng.exe,2,1200.0,0.5\n",
	"PresentMon 2":   "Application,ProcessID,FrameTime,CPUBusy,CPUWait\ng.exe,2,16.5,NA,NA\ng.exe,2,17.25,1,1\ng.exe,2,1200.5,1,1\n",
	"CapFrameX":      "//GameName=g\n//Comment=frame_ms\nApplication,MsBetweenPresents\ng.exe,16.5\ng.exe,17.25\ng.exe,1200.5\n",
	"OCAT":           "Application,MsBetweenPresents,Dropped,Motherboard\ng.exe,16.5,0,\"A B\"\ng.exe,17.25,0\ng.exe,1200.5,0\n",
	"FrameView":      "Application,GPU,Resolution,MsBetweenPresents,X\ng.exe,G,1x1,   16.5,NA\ng.exe,G,1x1,  17.25,NA\ng.exe,G,1x1, 1200.5,NA\n",
	"MangoHud µs":    "os,cpu\nLinux,C\nfps,frametime,elapsed\n60.6,16500,16500000\n57.9,17250,33750000\n0.83,1200500,1234250000\n",
	"MangoHud ms":    "v1\n0.7.1\n---SYSTEM INFO---\nos,cpu\nLinux,C\n---FRAME METRICS---\nfps,frametime,elapsed\n60.6,16.5,16500000\n57.9,17.25,33750000\n0.83,1200.5,1234250000\n",
	"Fraps":          "Frame, Time (ms)\n    1,     0.000\n    2,    16.500\n    3,    33.750\n    4,  1234.250\n",
	"our CSV":        "frame,time_ms,frame_ms\n1,16.5,16.5\n2,33.75,17.25\n3,1234.25,1200.5\n",
	"one column":     "frame_ms\n16.5\n17.25\n1200.5\n",
	"frametime":      "frame,frametime\n1,16.5\n2,17.25\n3,1200.5\n",
	"a list":         "16.5\n\n17.25\n1200.5\n",
}

const sampleJSON = `{"Hash":"x","Info":{"ProcessName":"g"},"Runs":[{"CaptureData":{"TimeInSeconds":null,"MsBetweenPresents":[16.5,17.25]}},
	{"CaptureData":{"MsBetweenPresents":null}},{},{"CaptureData":{"MsBetweenPresents":[1200.5]}}]}`

func intervalsOf(t *testing.T, s *Stream) (intervals []time.Duration) {
	t.Helper()
	if err := s.Each(func(r *loopcore.Report) { intervals = append(intervals, r.Interval) }); err != nil {
		t.Fatal(err)
	}
	return intervals
}

func expectSample(t *testing.T, name, text string) {
	t.Helper()
	c, err := Read(strings.NewReader(text))
	if err != nil {
		t.Errorf("%s: %v", name, err)
		return
	}
	s, _ := c.Choose("")
	if want := []time.Duration{16500e3, 17250e3, 1200500e3}; !slices.Equal(intervalsOf(t, s), want) || c.Unusable > 0 {
		t.Errorf("%s: %v; %s", name, intervalsOf(t, s), c.Warning())
	}
}

func TestEveryFormatReadsAlikeHoweverItWasSaved(t *testing.T) {
	utf16 := func(text string) string {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return text
	}
	for format, text := range samples {
		for way, saved := range map[string]string{
			"clean": text, "BOM": "\ufeff" + text, "UTF-16": utf16(text), "CR": strings.ReplaceAll(text, "\n", "\r"),
			"spreadsheet": strings.NewReplacer(",", ";", ".exe", ".exe", ".", ",", "\n", "\r\n").Replace(text),
			"tabs":        strings.ReplaceAll(text, ",", "\t"),
			"one cell":    `"` + strings.NewReplacer(`"`, `""`, "\n", "\"\n\"").Replace(strings.TrimSpace(text)) + "\"\n",
			"Export-Csv":  "#TYPE x\n\"" + strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(strings.TrimSpace(text)) + "\"\n",
		} {
			expectSample(t, format+", "+way, saved)
		}
	}
	expectSample(t, "JSON", sampleJSON)
	expectSample(t, "spaced thousands", "16,5 ms\n17,25 ms\n1\u00a0200,5 ms\n")
	expectSample(t, "JSON, UTF-16", utf16(sampleJSON))
	expectSample(t, "thousands", "frame_ms;x\n16,5;\n17,25;\n1.200,5;\n;;\n")
}

func TestUnusableRowsAreCountedAndPlaced(t *testing.T) {
	for text, want := range map[string]string{
		"frame_ms\n1\nNA\n2\n-3\n":                                      `2 rows could not be used; the first is line 3: "NA"`,
		"frame_ms,x\n16.5,a\n\"1,234\",b\n":                             `line 3: "1,234"`,
		"frame,frame_ms,x\n1,16.5,a\n2,16,5,a\n":                        "line 3: it has more cells",
		"x,frame_ms,y\n1,16.5,a\n2,1":                                   "line 3: it is cut short",
		"Application,ProcessID,MsBetweenPresents\ng,1,2.5\na,b,1,2.5\n": "line 3: it has more cells",
		"frame_ms\n1\n#DIV/0!\n":                                        "line 3",
		"seconds\n0.016\n0.017\n":                                       `line 1: "seconds"`,
	} {
		c, err := Read(strings.NewReader(text))
		if err != nil || !strings.Contains(c.Warning(), want) {
			t.Errorf("%q: %v, %+v; want %s", text, err, c, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "is empty", "frame_ms\n": "no frames", "frame_ms\n0\n": "all 0", "frame_ms\nx\n": "line 2",
		"1 16.667\n2 16.667\n": "no format", "1,17\n2,17\n3,17\n4,16\n5,17\n": "frame numbers", "frame_ms\n17\n16\n\"1,250\"\n17\n": "1.25 or 1250",
		"a,b\n1,2.5\n": "no format", "PK\x03\x04": "Excel", "{\"a\":1}": "not a CapFrameX", "{\"Runs\":[": "cut short",
		"0.1% Min FPS,1% Min FPS,97% Percentile FPS,Average FPS\n1,2,3,4\n":                "MangoHud's summary",
		"TimeStamp,Application,Avg FPS\n1,g,60\n":                                          "is a summary",
		"fps,frametime,elapsed\n60,16.6,100000000\n60,16.6,200000000\n60,16.6,300000000\n": "sampled",
		"frame_ms\n" + strings.Repeat("1", 2*maxLine):                                      "line 2 is over the limit",
		`{"a":` + strings.Repeat("[", 100):                                                 "nested past",
		`{"a":"` + strings.Repeat("x", 3*maxLine) + `"}`:                                   "over the limit",
		"frame_ms\n" + strings.Repeat("86400000\n", 400):                                   "a year",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestChoosingAStream(t *testing.T) {
	c, _ := Read(strings.NewReader(samples["PresentMon 1"]))
	for process, want := range map[string]string{"": "g.exe", "DWM": "dwm.exe", "1": "dwm.exe", "g.exe": "g.exe"} {
		if s, err := c.Choose(process); err != nil || s.Application != want {
			t.Errorf("%q: %v, %v", process, s, err)
		}
	}
	if _, err := c.Choose("other"); err == nil || !strings.Contains(err.Error(), "g.exe, process 2") {
		t.Error(err)
	}
}

func fuzz(f *testing.F) {
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		s, err := c.Choose("")
		if err != nil || s.Len() == 0 || slices.Min(intervalsOf(t, s)) < 0 {
			t.Fatalf("it opens, but gives %v, %v", s, err)
		}
	})
}

func FuzzTable(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	fuzz(f)
}

func FuzzJSON(f *testing.F) {
	f.Add(sampleJSON)
	fuzz(f)
}

// BenchmarkMillionRows compares reading a capture with a bare pass of encoding/csv. The target is at most 1.5 times as long.
func BenchmarkMillionRows(b *testing.B) {
	for name, layout := range map[string][2]string{
		"PresentMon": {
			"Application,ProcessID,SwapChainAddress,Runtime,SyncInterval,PresentFlags,PresentMode,Dropped,TimeInSeconds,MsBetweenPresents,MsInPresentAPI",
			"game.exe,4120,0x000001A2B3C4D5E6,DXGI,0,0,Composed: Flip,0,12.345678,%.3f,0.412\n",
		},
		"plain": {"frame_ms", "%.6f\n"},
	} {
		b.Run(name, func(b *testing.B) {
			data := []byte(layout[0] + "\n")
			for i := range 1_000_000 {
				data = fmt.Appendf(data, layout[1], 10+float64(i%997)/100)
			}
			var ours, bare time.Duration
			for b.Loop() {
				began := time.Now()
				if _, err := Read(bytes.NewReader(data)); err != nil {
					b.Fatal(err)
				}
				ours += time.Since(began)
				began = time.Now()
				r := csv.NewReader(bytes.NewReader(data))
				r.ReuseRecord = true
				for err := error(nil); err == nil; {
					_, err = r.Read()
				}
				bare += time.Since(began)
			}
			b.ReportMetric(float64(ours)/float64(bare), "x-csv")
		})
	}
}
