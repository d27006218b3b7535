package harness

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Blocks returns the fenced code in one language from one of the repository's pages, given by its path from the test.
func Blocks(t testing.TB, page, language string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	Check(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// Script runs shell commands in the folder, where the binary is both `interlock` and bin/interlock, and returns their output.
func (s *Shop) Script(t testing.TB, commands string) string {
	t.Helper()
	cmd := s.command(t.Context(), nil)
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-ec", strings.ReplaceAll(commands, "bin/interlock", "interlock")}
	cmd.Dir, cmd.Env = s.Dir, append(cmd.Env, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v from:\n%s\n%s", err, commands, out)
	}
	return string(out)
}
