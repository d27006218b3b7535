package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/connect/knowledge"
	"github.com/interlock/interlock/internal/connect/knowledge/internal/qdrant"
)

// ErrNeedsSync means that Qdrant holds nothing that a search could rely on.
var ErrNeedsSync = errors.New("sync again")

// bind returns the client of the tenant's points in Qdrant, with one of the two keys.
func bind(o Options, key secret.Ref) (*qdrant.Tenant, error) {
	server := qdrant.Server{URL: o.Qdrant.URL, Collection: o.Qdrant.Collection}
	if key != "" {
		var err error
		if server.APIKey, err = key.Resolve(o.Dir); err != nil {
			return nil, fmt.Errorf("the key for Qdrant: %w", err)
		}
	}
	return qdrant.Bind(server, o.Tenant)
}

// remote is the Store in Qdrant. It has Qdrant pick candidates, and scores them with the embedded store's code.
type remote struct {
	tenant string
	points *qdrant.Tenant
	// editions caches the edition that each Corpus had when it was last searched.
	editions sync.Map
}

// An edition is the set of sections that one sync stored.
type edition struct {
	name       string
	statistics knowledge.Statistics
}

func (r *remote) Close() { r.points.Close() }

func (r *remote) Search(ctx context.Context, corpus Corpus, query, language string) ([]knowledge.Hit, error) {
	ctx, cancel := context.WithTimeout(ctx, limit.ToolTimeout)
	defer cancel()
	hits, err := r.searchCurrent(ctx, corpus, query, language)
	if errors.Is(err, ErrNeedsSync) { // a sync may have replaced the edition during the search
		return r.searchCurrent(ctx, corpus, query, language)
	}
	return hits, err
}

func (r *remote) searchCurrent(ctx context.Context, corpus Corpus, query, language string) ([]knowledge.Hit, error) {
	current, err := r.currentEdition(ctx, corpus)
	if err != nil {
		return nil, err
	}
	hits, err := r.rank(ctx, corpus, current, query, language)
	if err != nil {
		return nil, err
	}
	// Check that the edition is complete. With the best section missing, the second best would pass for the answer.
	stored, err := r.points.Count(ctx, inEdition(corpus, current.name))
	if err != nil {
		return nil, err
	}
	if stored != current.statistics.Sections {
		return nil, r.needsSync(corpus, fmt.Sprintf("has %d sections where %d were synced", stored, current.statistics.Sections))
	}
	return hits, nil
}

// currentEdition reads the manifest, and fetches its statistics only if the edition has changed.
func (r *remote) currentEdition(ctx context.Context, corpus Corpus) (edition, error) {
	manifest, err := r.manifest(ctx, corpus, statisticsField)
	if err != nil {
		return edition{}, err
	}
	if cached, ok := r.editions.Load(corpus); ok && cached.(edition).name == manifest[editionField] {
		return cached.(edition), nil
	}
	if manifest, err = r.manifest(ctx, corpus); err != nil {
		return edition{}, err
	}
	statistics, ok := parseStatistics(manifest)
	if !ok {
		return edition{}, r.needsSync(corpus, "has a damaged manifest")
	}
	current := edition{name: manifest[editionField], statistics: statistics}
	r.editions.Store(corpus, current)
	return current, nil
}

// manifest returns a corpus's manifest without the excepted fields, if this build can search what it describes.
func (r *remote) manifest(ctx context.Context, corpus Corpus, except ...string) (qdrant.Fields, error) {
	manifest, err := r.points.Get(ctx, manifestKey(corpus), except...)
	if err != nil && !errors.Is(err, qdrant.ErrNoCollection) {
		return nil, err
	}
	if why := whyUnsearchable(manifest); why != "" {
		return nil, r.needsSync(corpus, why)
	}
	return manifest, nil
}

// rank asks for more candidates until none that is left out could be a hit.
func (r *remote) rank(ctx context.Context, corpus Corpus, current edition, query, language string) ([]knowledge.Hit, error) {
	features := current.statistics.Features(query)
	where := inEdition(corpus, current.name)
	if language != "" {
		where[languageField] = language
	}
	for count := limit.FirstSearchCandidates; ; count *= 4 {
		found, err := r.points.Nearest(ctx, where, features, count)
		if err != nil {
			return nil, err
		}
		candidates, ok := inFolderOrder(found.Points)
		if !ok {
			return nil, r.needsSync(corpus, "has a damaged section")
		}
		hits := current.statistics.Search(candidates, query, language)
		if knowledge.IsFinal(hits, found.Ceiling) || count >= limit.MostSearchCandidates {
			return hits, nil
		}
	}
}

// inFolderOrder sorts the candidates, so that ties are broken as in the embedded store, however Qdrant ordered them.
func inFolderOrder(points []qdrant.Fields) (sections []knowledge.Section, ok bool) {
	byPosition := map[int]knowledge.Section{}
	for _, fields := range points {
		position, section, ok := parseSection(fields)
		if !ok {
			return nil, false
		}
		byPosition[position] = section
	}
	for _, position := range slices.Sorted(maps.Keys(byPosition)) {
		sections = append(sections, byPosition[position])
	}
	return sections, true
}

func (r *remote) needsSync(corpus Corpus, why string) error {
	return fmt.Errorf("%s/%s in Qdrant %s; %w with `interlock knowledge sync --tenant %[1]s`", r.tenant, corpus, why, ErrNeedsSync)
}
