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
	"sync"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

// layers lists the folders from the top down. The wire contract is below all but base, which knows nothing of tickets.
var layers = [][]string{
	{"cmd", "internal/ops", "examples"},
	{"services"},
	{"internal/tenant"},
	{"internal/runtime"},
	{"internal/connect"},
	{"internal/understand"},
	{"internal/rules"},
	{"internal/ticket"},
	{"proto"},
	{"internal/base"},
}

const writing, ledger = "services/executor/internal/writing", "services/executor/internal/ledger"

// A ban keeps the packages in some folders from importing those in others, however indirectly.
type ban struct {
	from, to []string
	// except are exempt, though they are within from.
	except []string
	why    string
}

var bans = []ban{
	{
		from: []string{"internal/rules", "internal/ticket"},
		to:   []string{"github.com/nats-io/nats.go", "github.com/jackc/pgx", "modernc.org/sqlite", "internal/base/sqldb", "internal/base/httpclient"},
		why:  "a decision asks no other system, so that every service comes to the same one and a table can test it",
	},
	{
		from: []string{"services/risk", "services/sandbox", "services/executor"},
		to:   []string{"internal/understand/extract", "internal/understand/intent", "internal/understand/slot", "internal/understand/dialogue"},
		why:  "the services that decide and act get typed values from the extractor, and use a customer's text only as a search query",
	},
	{
		from: []string{"services/risk"},
		to:   []string{"internal/understand"},
		why:  "risk searches nothing, so it has no use for any model",
	},
	{
		from: []string{"services"},
		to:   []string{"github.com/nats-io/nats-server"},
		why:  "a service is a client of the bus, and only `interlock up` runs a server",
	},
	{
		from: []string{"services/risk", "services/console", "services/audit", "services/ingest", "services/extractor", "services/planner"},
		to:   []string{"internal/connect/backend"},
		why:  "only the sandbox and the executor hold credentials for a tenant's records",
	},
	{
		from: []string{"services", "internal"}, except: []string{"services/executor"},
		to:  []string{writing},
		why: "every write must pass through the executor's ledger",
	},
}

// A listedPackage is what `go list` says of a package. The product's own paths start at the module's root.
type listedPackage struct {
	ImportPath, Dir string
	// Deps is every package that it imports, however indirectly.
	Deps, GoFiles []string
}

var listProduct = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "list", "-deps", "-json=ImportPath,Deps,Dir,GoFiles", harness.Module+"/cmd/interlock").Output()
})

// linkedPackages returns all that the binary is built from, libraries included.
func linkedPackages(t *testing.T) (own, all []listedPackage) {
	t.Helper()
	out, err := listProduct()
	harness.Check(t, err)
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listedPackage
		harness.Check(t, decoder.Decode(&p))
		for i, dep := range p.Deps {
			p.Deps[i] = strings.TrimPrefix(dep, harness.Module+"/")
		}
		path, ours := strings.CutPrefix(p.ImportPath, harness.Module+"/")
		p.ImportPath = path
		all = append(all, p)
		if ours {
			own = append(own, p)
		}
	}
	return own, all
}

func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") })
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(folders []string) bool { return within(path, folders...) })
}

func TestImports_GoOnlyDownward(t *testing.T) {
	t.Parallel()
	own, _ := linkedPackages(t)
	for _, p := range own {
		if layerOf(p.ImportPath) < 0 {
			t.Errorf("%s is in no layer; docs/architecture.md says what belongs in each", p.ImportPath)
		}
		for _, dep := range own {
			if slices.Contains(p.Deps, dep.ImportPath) && layerOf(dep.ImportPath) < layerOf(p.ImportPath) {
				t.Errorf("%s reaches up to %s; a layer must be understood without those above it, so pass it an option", p.ImportPath, dep.ImportPath)
			}
		}
	}
}

func TestImports_EachFolderOfInternalIsADocumentedLayer(t *testing.T) {
	t.Parallel()
	entries, err := os.ReadDir("../internal")
	harness.Check(t, err)
	for _, entry := range entries {
		folder := "internal/" + entry.Name()
		if _, err := os.Stat("../" + folder + "/doc.go"); err != nil || layerOf(folder) < 0 {
			t.Errorf("%s must be a layer, with a doc.go that says what belongs there", folder)
		}
	}
}

func TestImports_KeepTheBans(t *testing.T) {
	t.Parallel()
	own, all := linkedPackages(t)
	for _, b := range bans {
		for _, folder := range slices.Concat(b.from, b.to, b.except) {
			if !slices.ContainsFunc(all, func(p listedPackage) bool { return within(p.ImportPath, folder) }) {
				t.Errorf("a ban names %s, which no longer exists, so it guards nothing", folder)
			}
		}
		for _, p := range own {
			banned := slices.IndexFunc(p.Deps, func(dep string) bool { return within(dep, b.to...) })
			if banned >= 0 && within(p.ImportPath, b.from...) && !within(p.ImportPath, b.except...) {
				t.Errorf("%s reaches %s, but %s", p.ImportPath, p.Deps[banned], b.why)
			}
		}
	}
}

func TestImports_JoinNoTwoServices(t *testing.T) {
	t.Parallel()
	own, _ := linkedPackages(t)
	for _, p := range own {
		for _, dep := range p.Deps {
			if !within(dep, "services") || p.ImportPath == "cmd/interlock" {
				continue
			}
			if service := "services/" + strings.Split(dep, "/")[1]; !within(p.ImportPath, service) {
				t.Errorf("%s reaches %s, but services meet only on the bus, and only the command starts them", p.ImportPath, dep)
			}
		}
	}
}

func TestImports_NoOtherCodeAsksForTheMeansToWrite(t *testing.T) {
	t.Parallel()
	own, _ := linkedPackages(t)
	// Package backend opens what it is asked to, and examples and bench load a new folder's data.
	for use, allowed := range map[string][]string{
		`backend\.Write`:         {writing},
		`sqldb\.ReadWrite`:       {"internal/connect/backend", "internal/ops/bench"},
		`sqldb\.OpenPostgres`:    {"internal/connect/backend", ledger},
		`sqldb\.OpenSQLiteStore`: {"services/audit", ledger},
		`sqldb\.Create`:          {"examples"},
	} {
		pattern, used := regexp.MustCompile(`\b`+use+`\b`), false
		for _, p := range own {
			for _, file := range p.GoFiles {
				text, err := os.ReadFile(filepath.Join(p.Dir, file))
				harness.Check(t, err)
				if !pattern.Match(text) {
					continue
				}
				used = true
				if !slices.Contains(allowed, p.ImportPath) {
					t.Errorf("%s/%s uses %s", p.ImportPath, file, pattern.Find(text))
				}
			}
		}
		if !used {
			t.Errorf("nothing matches %s any longer, so it guards nothing", use)
		}
	}
}
