package store

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge"
	"github.com/interlock/interlock/internal/connect/knowledge/internal/qdrant"
)

// In Qdrant, a corpus is one point (Qdrant's word for a record) for each section, and one point for its manifest.
// The sections that one sync stores are an edition, named by a digest of their content, and the manifest says which edition
// to search. Qdrant has no transactions, so a sync publishes its edition by replacing that one point.

// format changes with this layout, and with the way in which text becomes features.
const format = "1"

// The fields that filters name.
const (
	corpusField   = "shelf" // the name is part of the stored format
	editionField  = "edition"
	languageField = "language"
)

// statisticsField is large, so it is read once for each edition.
const statisticsField = "statistics"

func editionOf(sections []knowledge.Section) string {
	return yamlfile.Version(format, knowledge.Model(), sections)
}

func inEdition(corpus Corpus, edition string) qdrant.Fields {
	return qdrant.Fields{corpusField: string(corpus), editionField: edition}
}

func sectionPoint(corpus Corpus, edition string, position int, section knowledge.Section, features knowledge.Features) qdrant.Point {
	return qdrant.Point{
		Key:      fmt.Sprintf("section/%s/%s/%d", corpus, edition, position),
		Features: features,
		Fields: qdrant.Fields{
			corpusField:   string(corpus),
			editionField:  edition,
			languageField: section.Language,
			"position":    strconv.Itoa(position),
			"title":       section.Title,
			"text":        section.Text,
			"source":      section.Source,
		},
	}
}

func parseSection(fields qdrant.Fields) (position int, section knowledge.Section, ok bool) {
	position, err := strconv.Atoi(fields["position"])
	section = knowledge.Section{Title: fields["title"], Text: fields["text"], Source: fields["source"], Language: fields[languageField]}
	return position, section, err == nil && section.Text != ""
}

func manifestKey(corpus Corpus) string { return "manifest/" + string(corpus) }

// manifestPoint has no corpusField, which keeps it out of every count and delete.
func manifestPoint(corpus Corpus, edition string, statistics knowledge.Statistics) (qdrant.Point, error) {
	text, err := json.Marshal(statistics)
	if err != nil {
		return qdrant.Point{}, err
	}
	return qdrant.Point{
		Key:    manifestKey(corpus),
		Fields: qdrant.Fields{"format": format, "model": knowledge.Model(), editionField: edition, statisticsField: string(text)},
	}, nil
}

// whyUnsearchable says why this build can't search what a manifest describes, or returns "".
func whyUnsearchable(manifest qdrant.Fields) string {
	switch {
	case manifest == nil:
		return "has not been synced"
	case manifest["format"] != format:
		return fmt.Sprintf("was synced in format %q, and this release reads %q", manifest["format"], format)
	case manifest["model"] != knowledge.Model():
		return "was synced with another embedding model"
	}
	return ""
}

func parseStatistics(manifest qdrant.Fields) (statistics knowledge.Statistics, ok bool) {
	err := json.Unmarshal([]byte(manifest[statisticsField]), &statistics)
	return statistics, err == nil && statistics.SectionsWith != nil
}
