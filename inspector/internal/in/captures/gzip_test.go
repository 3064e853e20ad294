package captures

import (
	"compress/gzip"
	"strings"
	"testing"
)

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // A Builder takes all.
	_ = w.Close()
	return packed.String()
}

func expectRefusal(t *testing.T, text, want string) {
	t.Helper()
	if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.60q: got %v, want %s", text, err, want)
	}
}

func TestEveryFormatMayBeGzipped(t *testing.T) {
	for format, text := range samples {
		expectSample(t, format, gzipped(text))
	}
	expectSample(t, "JSON", gzipped(sampleJSON))
	expectSample(t, "two members", gzipped("frame_ms\n16.5\n")+gzipped("17.25\n1200.5\n"))
}

func TestBadGzipIsRefused(t *testing.T) {
	for _, text := range []string{samples["our CSV"], sampleJSON} {
		packed := []byte(gzipped(text))
		for length := len(gzipMagic); length < len(packed); length++ {
			expectRefusal(t, string(packed[:length]), "cut short")
		}
		packed[len(packed)-5]++ // This is in the checksum.
		expectRefusal(t, string(packed), "damaged gzip")
	}
	expectRefusal(t, gzipped(gzipped(sampleJSON)), "gzip twice")
	expectRefusal(t, gzipped(strings.Repeat("\x00", tarMagicOffset)+"ustar\x00\nframe_ms\n1\n"), "tar archive")
}

func TestAGzipBombIsRefusedBeforeItsEnd(t *testing.T) {
	bomb := strings.NewReader(gzipped(`{"traceEvents":[`) + strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)), 2000))
	_, err := Read(bomb)
	if err == nil || !strings.Contains(err.Error(), "200 times its size") || int64(bomb.Len()) < bomb.Size()*9/10 {
		t.Errorf("%v, with %d of %d bytes left", err, bomb.Len(), bomb.Size())
	}
}

func FuzzGzip(f *testing.F) {
	f.Add(gzipped(sampleJSON))
	f.Add(gzipped(samples["our CSV"]))
	fuzz(f)
}
