// Package knowledge searches one tenant's Markdown documents.
//
// A document is split at its headings into sections, and a search returns the best sections as hits. A section's score
// combines its meaning (how close its embedding is to the query's) with its terms (the word stems that it shares with the
// query). An [Index] is built from one tenant's folder and holds nothing else, so no query can reach another tenant's.
//
// Package store decides where the sections are kept: in an Index in memory, or in Qdrant.
package knowledge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/locale"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/understand/screen"
)

// A Section is the text under one heading.
type Section struct {
	Title, Text string
	// Source is the file's path in the folder, and Language the subfolder that it is in.
	Source, Language string
}

// Read returns the sections of root/folder/LANGUAGE/*.md; a missing folder has none.
// A document that looks like an injection, or has any other problem, is recorded and left out.
func Read(root, folder string, problems *yamlfile.Problems) []Section {
	files := os.DirFS(root)
	var sections []Section
	err := fs.WalkDir(files, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isMarkdown := !entry.IsDir() && strings.EqualFold(path.Ext(name), ".md")
		if !isMarkdown || strings.HasPrefix(entry.Name(), ".") {
			return nil
		}
		found, err := readDocument(files, name, strings.TrimPrefix(name, folder+"/"))
		if problems.File(name).Check(err) {
			sections = append(sections, found...)
		}
		return nil
	})
	if !errors.Is(err, fs.ErrNotExist) {
		problems.File(folder).Check(err)
	}
	return sections
}

func readDocument(files fs.FS, name, relative string) ([]Section, error) {
	language, _, nested := strings.Cut(relative, "/")
	if !nested || locale.CheckLanguage(language) != nil {
		return nil, errors.New("move this document into a folder named for its language, such as en or pt")
	}
	text, err := yamlfile.ReadText(files, name)
	if err != nil {
		return nil, err
	}
	if verdict := screen.Check(text); verdict.Injection {
		return nil, fmt.Errorf("%q reads like an instruction to the system (%s); reword it", verdict.Span, verdict.Rule)
	}
	sections := split(text, strings.TrimSuffix(path.Base(name), path.Ext(name)))
	for i, section := range sections {
		if len(section.Text) > limit.TextBytes {
			return nil, fmt.Errorf("the section %q is over %d KiB; divide it with headings", section.Title, limit.TextBytes>>10)
		}
		sections[i].Source = relative
		sections[i].Language = language
	}
	return sections, nil
}
