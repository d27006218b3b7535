package test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

// A productPackage has its paths from the module's root.
type productPackage struct {
	path string
	// reaches is every package of the product that it imports, however indirectly.
	reaches []string
	files   []string
}

func productPackages(t *testing.T) (all []productPackage) {
	t.Helper()
	out, err := exec.Command("go", "list", "-deps", "-json=ImportPath,Deps,Dir,GoFiles", harness.Module+"/cmd/interlock").Output()
	harness.Check(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var listed struct {
			ImportPath, Dir string
			Deps, GoFiles   []string
		}
		harness.Check(t, decoder.Decode(&listed))
		path, ours := strings.CutPrefix(listed.ImportPath, harness.Module+"/")
		if !ours {
			continue
		}
		p := productPackage{path: path}
		for _, dep := range listed.Deps {
			if dep, ours := strings.CutPrefix(dep, harness.Module+"/"); ours {
				p.reaches = append(p.reaches, dep)
			}
		}
		for _, file := range listed.GoFiles {
			p.files = append(p.files, filepath.Join(listed.Dir, file))
		}
		all = append(all, p)
	}
	return all
}

// serviceOf returns the service that a package belongs to, if any.
func serviceOf(path string) string {
	if parts := strings.Split(path, "/"); parts[0] == "services" {
		return parts[1]
	}
	return ""
}

func TestImports(t *testing.T) {
	t.Parallel()
	packages := productPackages(t)
	const command, writing = "cmd/interlock", "services/executor/internal/writing"

	t.Run("only the command imports a service", func(t *testing.T) {
		for _, p := range packages {
			for _, dep := range p.reaches {
				if service := serviceOf(dep); service != "" && service != serviceOf(p.path) && p.path != command {
					t.Errorf("%s reaches %s", p.path, dep)
				}
			}
		}
	})

	t.Run("only the executor reaches the code that writes", func(t *testing.T) {
		var reaching []string
		for _, p := range packages {
			if slices.Contains(p.reaches, writing) {
				reaching = append(reaching, p.path)
			}
		}
		if want := []string{"services/executor", command}; !slices.Equal(reaching, want) {
			t.Errorf("%s is reached by %v, want %v", writing, reaching, want)
		}
	})

	t.Run("the console reaches no back end", func(t *testing.T) {
		console := packages[slices.IndexFunc(packages, func(p productPackage) bool { return p.path == "services/console" })]
		if slices.Contains(console.reaches, "internal/backend") {
			t.Error("services/console reaches internal/backend")
		}
	})

	t.Run("the executor, which holds the write credentials, reads no customer's text", func(t *testing.T) {
		executor := packages[slices.IndexFunc(packages, func(p productPackage) bool { return p.path == "services/executor" })]
		for _, reader := range []string{"internal/extract", "internal/dialogue"} {
			if slices.Contains(executor.reaches, reader) {
				t.Errorf("services/executor reaches %s", reader)
			}
		}
	})

	t.Run("no other code asks for the means to write", func(t *testing.T) {
		// Package backend opens what it is asked to, and examples and bench load a new folder's data.
		for use, allowed := range map[string][]string{
			`backend\.Write`: {writing}, `sqlite\.ReadWrite`: {"internal/backend", "internal/bench"}, `sqlite\.Create`: {"examples"},
		} {
			pattern := regexp.MustCompile(`\b` + use + `\b`)
			for _, p := range packages {
				for _, file := range p.files {
					text, err := os.ReadFile(file)
					harness.Check(t, err)
					if pattern.Match(text) && !slices.Contains(allowed, p.path) {
						t.Errorf("%s uses %s", file, pattern.Find(text))
					}
				}
			}
		}
	})
}
