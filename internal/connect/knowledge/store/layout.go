package store

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/connect/knowledge"
	"github.com/interlock/interlock/internal/connect/knowledge/internal/qdrant"
)

// In Qdrant a shelf is a point for each section, and a manifest. The sections of one sync are an edition,
// named by its content, and the manifest says which edition to search. Qdrant has no transactions, so
// replacing that one point is what publishes a sync.

// format changes with this layout, and with the way in which text becomes features.
const format = "1"

// The fields that filters name.
const (
	shelfField    = "shelf"
	editionField  = "edition"
	languageField = "language"
)

// statisticsField is large, so it is read once for each edition.
const statisticsField = "statistics"

func editionOf(sections []knowledge.Section) string {
	return yamlfile.Version(format, knowledge.Model(), sections)
}

func inEdition(shelf Shelf, edition string) qdrant.Fields {
	return qdrant.Fields{shelfField: string(shelf), editionField: edition}
}

func sectionPoint(shelf Shelf, edition string, position int, s knowledge.Section, features knowledge.Features) qdrant.Point {
	return qdrant.Point{
		Key: fmt.Sprintf("section/%s/%s/%d", shelf, edition, position), Features: features,
		Fields: qdrant.Fields{
			shelfField: string(shelf), editionField: edition, languageField: s.Language,
			"position": strconv.Itoa(position), "title": s.Title, "text": s.Text, "source": s.Source,
		},
	}
}

func parseSection(f qdrant.Fields) (position int, s knowledge.Section, ok bool) {
	position, err := strconv.Atoi(f["position"])
	s = knowledge.Section{Title: f["title"], Text: f["text"], Source: f["source"], Language: f[languageField]}
	return position, s, err == nil && s.Text != ""
}

func manifestKey(shelf Shelf) string { return "manifest/" + string(shelf) }

// manifestPoint has no shelfField, which keeps it out of every count and delete.
func manifestPoint(shelf Shelf, edition string, statistics knowledge.Statistics) (qdrant.Point, error) {
	text, err := json.Marshal(statistics)
	return qdrant.Point{
		Key:    manifestKey(shelf),
		Fields: qdrant.Fields{"format": format, "model": knowledge.Model(), editionField: edition, statisticsField: string(text)},
	}, err
}

// unfit says why this build can't search what a manifest describes, or returns "".
func unfit(manifest qdrant.Fields) string {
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

func parseStatistics(manifest qdrant.Fields) (s knowledge.Statistics, ok bool) {
	err := json.Unmarshal([]byte(manifest[statisticsField]), &s)
	return s, err == nil && s.SectionsWith != nil
}
