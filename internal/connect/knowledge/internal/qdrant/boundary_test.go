package qdrant

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const clientModule = "github.com/qdrant/go-client"

func TestOnlyThisPackageImportsTheClient(t *testing.T) {
	const here, standIn = "internal/connect/knowledge/internal/qdrant", "internal/connect/knowledge/qdranttest"
	repository := os.DirFS("../../../../..")
	seen := false
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" {
			return err
		}
		text, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported := spec.Path.Value
			dir := path.Dir(name)
			switch {
			case strings.Contains(imported, clientModule) && dir == here:
				seen = true
			case strings.Contains(imported, clientModule) && dir != standIn:
				t.Errorf("%s imports the Qdrant client; go through a Tenant", name)
			case strings.Contains(imported, standIn) && !strings.HasSuffix(name, "_test.go"):
				t.Errorf("%s imports the stand-in, which is for tests", name)
			}
		}
		return nil
	})
	if err != nil || !seen {
		t.Fatalf("the walk missed this package: %v", err)
	}
}

func TestNothingExportedMentionsTheClient(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		ast.Inspect(file, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && (id.Name == "client" || id.Name == "grpc") {
				t.Errorf("%s exports something of %s", name, id.Name)
			}
			_, body := n.(*ast.BlockStmt)
			return !body
		})
	}
	for field := range reflect.TypeFor[Tenant]().Fields() {
		if field.IsExported() {
			t.Errorf("Tenant.%s can be changed from outside", field.Name)
		}
	}
}
