package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const retailFixture = "../../eval/retail/testdata/tau-retail/db.json"

func runInit(t *testing.T, args ...string) error {
	cmd := (&app{printer: printer{out: io.Discard}}).initCommand()
	cmd.SetArgs(args)
	cmd.SilenceUsage, cmd.SilenceErrors = true, true
	return cmd.ExecuteContext(t.Context())
}

func TestInitWritesTheChosenExample(t *testing.T) {
	for database, flags := range map[string][]string{"shop.db": nil, "retail.db": {"--example", "retail", "--data", retailFixture}} {
		dir := t.TempDir()
		if err := runInit(t, append(flags, dir)...); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"data/" + database, "tickets.jsonl"} {
			if content, err := os.ReadFile(filepath.Join(dir, name)); len(content) == 0 {
				t.Errorf("%s is empty: %v", name, err)
			}
		}
		if err := runInit(t, append(flags, dir)...); !strings.Contains(fmt.Sprint(err), "overwrites nothing") {
			t.Errorf("a second init: %v", err)
		}
	}
}

func TestInitWritesNothingFromWrongData(t *testing.T) {
	fixture, err := os.ReadFile(retailFixture)
	if err != nil {
		t.Fatal(err)
	}
	holding := func(text string) []string {
		path := filepath.Join(t.TempDir(), "db.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return []string{"--example", "retail", "--data", path}
	}
	edited := func(old, replacement string) []string {
		return holding(strings.Replace(string(fixture), old, replacement, 1))
	}
	for _, c := range []struct {
		want  string
		flags []string
	}{
		{"choose one of retail, shop", []string{"--example", "bank"}},
		{"brings its own data", []string{"--data", retailFixture}},
		{"needs --data", []string{"--example", "retail"}},
		{"--data takes the path", []string{"--example", "retail", "--data", filepath.Join(t.TempDir(), "absent.json")}},
		{"--data takes the path", []string{"--example", "retail", "--data", t.TempDir()}},
		{"must be JSON", holding("")},
		{"must be JSON", holding(string(fixture[:len(fixture)/2]))},
		{"must hold users, products and orders", holding(`[{"id": "0"}]`)},
		{"at least one order", holding(`{"users": {}, "products": {}, "orders": {}}`)},
		{"users.email", edited(`"email"`, `"mail"`)},
		{"price_minor", edited(`10.1`, `"free"`)},
		{"FOREIGN KEY", edited(`"ada_1"`, `"nobody"`)},
	} {
		dir := filepath.Join(t.TempDir(), "folder")
		if err := runInit(t, append(c.flags, dir)...); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("the folder was written despite %s", c.want)
		}
	}
}
