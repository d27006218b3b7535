package harness

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// Output is what a command printed.
type Output struct{ Stdout, Stderr string }

// Run runs a command that must succeed.
func (s *Shop) Run(t testing.TB, args ...string) Output {
	t.Helper()
	out, err := s.execute(t, args)
	if err != nil {
		t.Fatalf("interlock %s: %v\n%s", strings.Join(args, " "), err, out.Stderr)
	}
	return out
}

// Refuses runs a command that must exit with status 1 and an error that holds each of the phrases.
func (s *Shop) Refuses(t testing.TB, args []string, phrases ...string) {
	t.Helper()
	out, err := s.execute(t, args)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Fatalf("interlock %s: got error %v, want exit status 1\n%s%s", strings.Join(args, " "), err, out.Stdout, out.Stderr)
	}
	Contains(t, out.Stderr, phrases...)
}

// Rows runs a command with --json, and decodes each line that it prints.
func Rows[Row any](t testing.TB, s *Shop, args ...string) []Row {
	t.Helper()
	return Lines[Row](t, s.Run(t, append([]string{"--json"}, args...)...).Stdout)
}

// Lines decodes text that must have one JSON object a line.
func Lines[Row any](t testing.TB, text string) (rows []Row) {
	t.Helper()
	for line := range strings.Lines(text) {
		var row Row
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%v in the line %q", err, line)
		}
		rows = append(rows, row)
	}
	return rows
}

// Contains fails the test unless text holds each of the phrases.
func Contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%.2000s", phrase, text)
		}
	}
}

// Lacks fails the test if text holds any of the phrases.
func Lacks(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			t.Errorf("%q must not be in %.2000q", phrase, text)
		}
	}
}

func (s *Shop) execute(t testing.TB, args []string) (Output, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := s.command(ctx, args)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Minute
	err := cmd.Run()
	if strings.Contains(stderr.String(), raceReport) {
		t.Errorf("a data race in interlock %s:\n%s", strings.Join(args, " "), &stderr)
	}
	return Output{stdout.String(), stderr.String()}, err
}

func (s *Shop) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, append([]string{"-C", s.Dir}, args...)...)
	// The developer's own collector must not get the tests' traces.
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OTEL_") })
	cmd.Env = slices.Concat(inherited, []string{"GORACE=atexit_sleep_ms=0"}, s.Env)
	cmd.SysProcAttr = ownGroup()
	return cmd
}
