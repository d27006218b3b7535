package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestQdrantSettings(t *testing.T) {
	const url = "url: 'https://qdrant.example.com'"
	for setting, want := range map[string]string{
		"{" + url + "}": "",
		"{" + url + ", read_only_api_key: 'env:R'}":                   "",
		"{" + url + ", api_key: 'env:W', read_only_api_key: 'env:R'}": "",
		"{" + url + ", api_key: 'env:W'}":                             "a separate `read_only_api_key`",
		"{" + url + ", api_key: 'env:W', read_only_api_key: 'env:W'}": "a separate `read_only_api_key`",
		"{" + url + ", api_key: hunter2}":                             "secrets don't belong",
		"{" + url + ", read_only_api_key: hunter2}":                   "secrets don't belong",
		"{" + url + ", collection: a/b}":                              "a collection's name",
		"{url: 'https://me:hunter2@qdrant.example.com'}":              "secrets don't belong",
		"{url: 'qdrant.example.com:6334'}":                            "starts with http",
		"{url: 'https://qdrant.example.com:6333'}":                    "REST port",
		"{url: 'https://qdrant.example.com:0'}":                       "a port runs",
		"{url: 'https://qdrant.example.com/dashboard'}":               "end the URL",
		"{}": "starts with http",
	} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, "tenants"), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, File), []byte("format: 1\nknowledge:\n  qdrant: "+setting+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		switch c, err := Load(dir); {
		case want == "" && (err != nil || c.Knowledge.Qdrant.Collection != "interlock"):
			t.Errorf("%s: got %v", setting, err)
		case want == "":
		case err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), File+":3:") || strings.Contains(err.Error(), "hunter2"):
			t.Errorf("%s: got %v, want %q on line 3", setting, err, want)
		}
	}
}
