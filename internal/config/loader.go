package config

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/source"
)

type loader struct {
	files    fs.FS
	config   *Config
	problems source.Problems
}

// documents returns what a YAML file holds. A missing file holds nothing.
func (l *loader) documents(name string) []source.Node {
	text, err := source.ReadText(l.files, name)
	if errors.Is(err, fs.ErrNotExist) {
		// A policy that is silently ignored would allow what it forbids.
		if misnamed, ok := l.lookalike(name); ok {
			l.problems.File(misnamed).Errorf("rename this file to %s", path.Base(name))
		}
		return nil
	}
	if !l.problems.File(name).Check(err) {
		return nil
	}
	return l.problems.Parse(name, text)
}

// lookalike finds a YAML file under any name that an editor or a person may have given it.
func (l *loader) lookalike(name string) (string, bool) {
	entries, _ := fs.ReadDir(l.files, path.Dir(name))
	stem := strings.TrimSuffix(path.Base(name), "yaml")
	for _, entry := range entries {
		if slices.Contains([]string{stem + "yaml", stem + "yml", stem + "yaml.txt"}, strings.ToLower(entry.Name())) {
			return path.Join(path.Dir(name), entry.Name()), true
		}
	}
	return "", false
}

// document returns the one document of a file.
func (l *loader) document(name string) source.Node {
	docs := l.documents(name)
	if len(docs) == 0 {
		return l.problems.File(name)
	}
	if len(docs) > 1 {
		docs[1].Errorf("this file holds one document; remove the ---")
	}
	return docs[0]
}

// named returns the documents in one subfolder of each folder, by their `name`.
// A later folder's document replaces an earlier one's.
func (l *loader) named(folders []string, subfolder string) map[string]source.Node {
	all := map[string]source.Node{}
	for _, folder := range folders {
		here := map[string]bool{}
		for _, doc := range l.documentsUnder(path.Join(folder, subfolder)) {
			name := doc.Key("name").Text()
			if name == "" {
				doc.Errorf("each declaration is a mapping with a `name`, and --- comes between two")
				continue
			}
			if here[name] {
				doc.Key("name").Errorf("%s is already declared at %s; rename one", name, all[name])
			}
			all[name], here[name] = doc, true
		}
	}
	return all
}

func (l *loader) documentsUnder(folder string) []source.Node {
	var docs []source.Node
	err := fs.WalkDir(l.files, folder, func(name string, entry fs.DirEntry, err error) error {
		extension := strings.ToLower(path.Ext(name))
		if err == nil && !entry.IsDir() && entry.Name()[0] != '.' && (extension == ".yaml" || extension == ".yml") {
			docs = append(docs, l.documents(name)...)
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		l.problems.File(folder).Check(err)
	}
	return docs
}
