package yamlfile

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A Folder reads the YAML files under one directory, and records their mistakes in Problems.
type Folder struct {
	Files    fs.FS
	Problems *Problems
}

// documents returns what a YAML file holds. A missing file holds nothing.
func (f Folder) documents(name string) []Node {
	text, err := ReadText(f.Files, name)
	if errors.Is(err, fs.ErrNotExist) {
		// A policy.yml that was silently ignored would allow what it was written to forbid.
		if misnamed, ok := f.Lookalike(name); ok {
			f.Problems.File(misnamed).Errorf("rename this file to %s", path.Base(name))
		}
		return nil
	}
	if !f.Problems.File(name).Check(err) {
		return nil
	}
	return f.Problems.Parse(name, text)
}

// Lookalike finds a YAML file under a name that an editor or a person may have given it, such as Policy.yml or policy.yaml.txt.
func (f Folder) Lookalike(name string) (string, bool) {
	entries, _ := fs.ReadDir(f.Files, path.Dir(name))
	stem := strings.TrimSuffix(path.Base(name), "yaml")
	for _, entry := range entries {
		if slices.Contains([]string{stem + "yaml", stem + "yml", stem + "yaml.txt"}, strings.ToLower(entry.Name())) {
			return path.Join(path.Dir(name), entry.Name()), true
		}
	}
	return "", false
}

// Document returns the one document of a file.
func (f Folder) Document(name string) Node {
	docs := f.documents(name)
	if len(docs) == 0 {
		return f.Problems.File(name)
	}
	if len(docs) > 1 {
		docs[1].Errorf("this file holds one document; remove the ---")
	}
	return docs[0]
}

// Named returns the documents in one subfolder of each folder, by their `name`.
// A later folder's document replaces an earlier one's.
func (f Folder) Named(folders []string, subfolder string) map[string]Node {
	all := map[string]Node{}
	for _, folder := range folders {
		inThisFolder := map[string]bool{}
		for _, doc := range f.documentsUnder(path.Join(folder, subfolder)) {
			name := doc.Key("name").Text()
			if name == "" {
				doc.Errorf("each declaration is a mapping with a `name`, and --- comes between two")
				continue
			}
			if inThisFolder[name] {
				doc.Key("name").Errorf("%s is already declared at %s; rename one", name, all[name])
			}
			all[name] = doc
			inThisFolder[name] = true
		}
	}
	return all
}

// documentsUnder returns the documents of every YAML file in a folder, at any depth. A missing folder has none.
func (f Folder) documentsUnder(folder string) []Node {
	var docs []Node
	err := fs.WalkDir(f.Files, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		extension := strings.ToLower(path.Ext(name))
		isYAML := extension == ".yaml" || extension == ".yml"
		isHidden := strings.HasPrefix(entry.Name(), ".")
		if isYAML && !isHidden && !entry.IsDir() {
			docs = append(docs, f.documents(name)...)
		}
		return nil
	})
	if !errors.Is(err, fs.ErrNotExist) {
		f.Problems.File(folder).Check(err)
	}
	return docs
}
