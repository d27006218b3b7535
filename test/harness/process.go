package harness

import (
	"context"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A Process is a command that runs until it is stopped, or until its shop's test ends.
type Process struct {
	name           string
	cmd            *exec.Cmd
	stdout, stderr transcript
	// gone is closed once the process and all its children have exited, since they share its stderr.
	gone chan struct{}
}

// Up runs `interlock up` on a free port, and returns once it is ready.
func (s *Shop) Up(t testing.TB) *Process {
	t.Helper()
	p := s.start(t, "up", "--listen", "127.0.0.1:0", "--json")
	p.await(t, &p.stdout, "\n")
	s.useBus(Lines[struct{ Bus string }](t, p.stdout.String())[0].Bus)
	return p
}

// Serve runs one more instance of each named service, and returns once all are ready. Flags may follow a name.
func (s *Shop) Serve(t testing.TB, services ...string) (started []*Process) {
	t.Helper()
	for _, service := range services {
		started = append(started, s.start(t, strings.Fields("serve "+service+" --http 127.0.0.1:0 --console 127.0.0.1:0")...))
	}
	for _, p := range started {
		p.AwaitLog(t, `"msg":"ready"`)
	}
	return started
}

func (s *Shop) start(t testing.TB, args ...string) *Process {
	t.Helper()
	p := &Process{name: "interlock " + strings.Join(args, " "), cmd: s.command(context.Background(), args), gone: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	Check(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Stop reads the exit status
		close(p.gone)
	}()
	s.owner.Cleanup(func() {
		if !p.exited() {
			p.Stop(s.owner)
		}
		checkLogs(s.owner, p.name, p.Logs())
	})
	return p
}

// Logs returns what the process and its children have logged so far.
func (p *Process) Logs() string { return p.stderr.String() }

// AwaitLog returns once the logs hold the phrase.
func (p *Process) AwaitLog(t testing.TB, phrase string) {
	t.Helper()
	p.await(t, &p.stderr, phrase)
}

func (p *Process) await(t testing.TB, in *transcript, phrase string) {
	t.Helper()
	Await(t, p.name+" to print "+phrase, func() bool { return p.exited() || strings.Contains(in.String(), phrase) })
	if !strings.Contains(in.String(), phrase) {
		t.Fatalf("%s ended early: %s", p.name, p.cmd.ProcessState)
	}
}

// Hangup sends SIGHUP to `up`, and returns once it has reloaded.
func (p *Process) Hangup(t testing.TB) {
	t.Helper()
	reloads := func() int { return strings.Count(p.Logs(), `"msg":"reloaded"`) }
	before := reloads()
	Check(t, p.cmd.Process.Signal(syscall.SIGHUP))
	Await(t, "a reload", func() bool { return reloads() > before })
}

// Stop asks the process to end, which it must do cleanly.
func (p *Process) Stop(t testing.TB) {
	t.Helper()
	if p.end(t, syscall.SIGTERM); !p.cmd.ProcessState.Success() {
		t.Errorf("%s did not stop cleanly: %s", p.name, p.cmd.ProcessState)
	}
}

// Kill sends SIGKILL to the process alone, and fails the test if any child stays behind.
func (p *Process) Kill(t testing.TB) {
	t.Helper()
	p.end(t, syscall.SIGKILL)
}

func (p *Process) end(t testing.TB, signal syscall.Signal) {
	t.Helper()
	_ = p.cmd.Process.Signal(signal) // it may be gone already
	select {
	case <-p.gone:
	case <-time.After(Patience):
		t.Errorf("%s, or a child of it, outlived the signal %q", p.name, signal)
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
		<-p.gone
	}
}

func (p *Process) exited() bool {
	select {
	case <-p.gone:
		return true
	default:
		return false
	}
}

const raceReport = "DATA RACE"

// checkLogs fails the test if the logs report a race or a missing right, and shows their end if the test has failed.
func checkLogs(t testing.TB, name, logs string) {
	const shown = 4 << 10
	if i := strings.Index(logs, raceReport); i >= 0 {
		t.Errorf("a data race in %s:\n%.8000s", name, logs[i:])
	} else if i := strings.Index(logs, "Permissions Violation"); i >= 0 {
		t.Errorf("%s lacks a right on the bus: %.200s", name, logs[i:])
	} else if t.Failed() && logs != "" {
		t.Logf("the logs of %s end:\n%s", name, logs[max(0, len(logs)-shown):])
	}
}

// A transcript can be read while a process writes to it.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (tr *transcript) Write(p []byte) (int, error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.Write(p)
}

func (tr *transcript) String() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.String()
}
