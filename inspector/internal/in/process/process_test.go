package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// With this set to a part, the test binary plays a game.
const partVariable = "LOOPSCOPE_TEST_PART"

// otherParts are those that only one system can play.
var otherParts = map[string]func(){}

// answer is what a game with no window says when it is asked to stop.
var answer = "asked\n"

func TestMain(m *testing.M) {
	part := os.Getenv(partVariable)
	if part == "" {
		os.Exit(m.Run())
	}
	if play, ok := otherParts[part]; ok {
		play()
		return
	}
	if part == "launcher" {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), partVariable+"=stubborn")
		child.Stdout = os.Stdout
		if err := child.Start(); err != nil {
			fmt.Println(err)
		}
		return
	}
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, os.Interrupt, syscall.SIGTERM)
	fmt.Println("ready")
	patience := time.After(time.Minute)
	select {
	case <-asked:
		fmt.Println("asked")
	case <-patience:
	}
	if part == "stubborn" {
		time.Sleep(time.Minute)
		fmt.Println("never killed")
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(endPoll) {
		if time.Now().After(deadline) {
			t.Fatal("never saw", what)
		}
	}
}

// startPart returns once the game is ready. Its lastWords returns once the game and its children have all gone.
func startPart(t *testing.T, part string) (p *Process, lastWords func() string) {
	// These tests mostly wait. Windows asks a game through the console, which they would share.
	if runtime.GOOS != "windows" {
		t.Parallel()
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	t.Cleanup(func() { reader.Close() })
	p, err = Start(Command{Args: []string{os.Args[0]}, Variables: []string{partVariable + "=" + part}, Output: writer})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	lines := bufio.NewReader(reader)
	if first, err := lines.ReadString('\n'); first != "ready\n" {
		t.Fatalf("it began with %q, %v", first, err)
	}
	return p, func() string {
		rest, _ := io.ReadAll(lines)
		await(t, "the game end", func() bool { return p.Exit() != nil })
		return string(rest)
	}
}

func TestAGameThatIsAskedEndsByItself(t *testing.T) {
	if answer == "" {
		t.Skip("this system cannot ask a game with no window")
	}
	p, lastWords := startPart(t, "polite")
	p.group.askToEnd()
	if said := lastWords(); said != answer || !p.Exit().Success() {
		t.Errorf("it said %q, and ended with %v", said, p.Exit())
	}
}

func TestAGameThatRefusesIsAskedAndThenKilled(t *testing.T) {
	p, lastWords := startPart(t, "stubborn")
	p.End()
	if said := lastWords(); said != answer || p.Exit().Success() {
		t.Errorf("it said %q, and ended with %v", said, p.Exit())
	}
}

func TestTheChildOfALauncherIsEndedToo(t *testing.T) {
	p, lastWords := startPart(t, "launcher")
	await(t, "the launcher leave its child", p.HasChildren)
	p.End()
	if said := lastWords(); said != answer {
		t.Errorf("the child said %q", said)
	}
}
