package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// A Shop is an operator's folder that starts as the example shop.
type Shop struct {
	Dir string
	// Env is added to the environment of the commands that start from now on.
	Env []string

	// owner is the test that made the shop. Processes and connections last until it ends.
	owner testing.TB

	mu    sync.Mutex
	url   string
	desks map[string]*desk
}

// NewShop runs `interlock init` in a new folder.
func NewShop(t testing.TB) *Shop {
	t.Helper()
	s := &Shop{Dir: t.TempDir(), owner: t}
	s.Run(t, "init")
	t.Cleanup(func() {
		logs, _ := os.ReadFile(s.Path("data/commands.log")) // only there if a command started services
		checkLogs(t, "the services that commands started", string(logs))
	})
	return s
}

// Path returns the absolute path of a file in the folder.
func (s *Shop) Path(name string) string { return filepath.Join(s.Dir, name) }

// Read returns a file's text.
func (s *Shop) Read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(s.Path(name))
	Check(t, err)
	return string(text)
}

// Write creates or replaces a file, and returns its path.
func (s *Shop) Write(t testing.TB, name, text string) string {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(s.Path(name)), 0o755))
	Check(t, os.WriteFile(s.Path(name), []byte(text), 0o644))
	return s.Path(name)
}

// Append adds text to the end of a file.
func (s *Shop) Append(t testing.TB, name, text string) {
	t.Helper()
	s.Write(t, name, s.Read(t, name)+text)
}

// Edit replaces a piece of a file, which must hold it exactly once.
func (s *Shop) Edit(t testing.TB, name, from, to string) {
	t.Helper()
	text := s.Read(t, name)
	if n := strings.Count(text, from); n != 1 {
		t.Fatalf("%s holds %q %d times, want once", name, from, n)
	}
	s.Write(t, name, strings.Replace(text, from, to, 1))
}

var confirmStep = regexp.MustCompile(`(?m)^  - confirm:.*\n(?:      .*\n)+`)

// DropConfirmation takes the question out of the shop's skill for cancelling.
func (s *Shop) DropConfirmation(t testing.TB) {
	t.Helper()
	const skills = "common/skills/orders.yaml"
	s.Edit(t, skills, confirmStep.FindString(s.Read(t, skills)), "")
}

// CancelUnasked declares cancelling harmless, for a test that needs a Medium write and is not about consent.
func (s *Shop) CancelUnasked(t testing.TB) {
	t.Helper()
	s.DropConfirmation(t)
	s.Edit(t, "common/tools/orders.yaml", "risk: medium\n", "risk: medium\nunasked: true\n")
}
