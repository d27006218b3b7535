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

// remote has Qdrant pick candidates, and scores them with the embedded store's code.
type remote struct {
	tenant string
	points *qdrant.Tenant
	// known holds the edition that each Shelf had when it was last searched.
	known sync.Map
}

type edition struct {
	name       string
	statistics knowledge.Statistics
}

func (r *remote) Close() { r.points.Close() }

func (r *remote) Search(ctx context.Context, shelf Shelf, query, language string) ([]knowledge.Hit, error) {
	ctx, cancel := context.WithTimeout(ctx, limit.ToolTimeout)
	defer cancel()
	hits, err := r.searchCurrent(ctx, shelf, query, language)
	if errors.Is(err, ErrNeedsSync) { // a sync may have replaced the edition under the search
		return r.searchCurrent(ctx, shelf, query, language)
	}
	return hits, err
}

func (r *remote) searchCurrent(ctx context.Context, shelf Shelf, query, language string) ([]knowledge.Hit, error) {
	e, err := r.current(ctx, shelf)
	if err != nil {
		return nil, err
	}
	hits, err := r.rank(ctx, shelf, e, query, language)
	if err != nil {
		return nil, err
	}
	// With the best section missing, the second best would pass for the answer.
	stored, err := r.points.Count(ctx, inEdition(shelf, e.name))
	if err != nil {
		return nil, err
	}
	if stored != e.statistics.Sections {
		return nil, r.needsSync(shelf, fmt.Sprintf("has %d sections where %d were synced", stored, e.statistics.Sections))
	}
	return hits, nil
}

func (r *remote) current(ctx context.Context, shelf Shelf) (edition, error) {
	manifest, err := r.manifest(ctx, shelf, statisticsField)
	if err != nil {
		return edition{}, err
	}
	if known, ok := r.known.Load(shelf); ok && known.(edition).name == manifest[editionField] {
		return known.(edition), nil
	}
	if manifest, err = r.manifest(ctx, shelf); err != nil {
		return edition{}, err
	}
	statistics, ok := parseStatistics(manifest)
	if !ok {
		return edition{}, r.needsSync(shelf, "has a damaged manifest")
	}
	e := edition{manifest[editionField], statistics}
	r.known.Store(shelf, e)
	return e, nil
}

func (r *remote) manifest(ctx context.Context, shelf Shelf, except ...string) (qdrant.Fields, error) {
	manifest, err := r.points.Get(ctx, manifestKey(shelf), except...)
	if err != nil && !errors.Is(err, qdrant.ErrNoCollection) {
		return nil, err
	}
	if why := unfit(manifest); why != "" {
		return nil, r.needsSync(shelf, why)
	}
	return manifest, nil
}

// rank asks for more candidates until none that is left out could be a hit.
func (r *remote) rank(ctx context.Context, shelf Shelf, e edition, query, language string) ([]knowledge.Hit, error) {
	where, features := inEdition(shelf, e.name), e.statistics.Features(query)
	if language != "" {
		where[languageField] = language
	}
	for n := limit.FirstCandidates; ; n *= 4 {
		found, err := r.points.Nearest(ctx, where, features, n)
		if err != nil {
			return nil, err
		}
		candidates, ok := inFolderOrder(found.Points)
		if !ok {
			return nil, r.needsSync(shelf, "has a damaged section")
		}
		hits := e.statistics.Search(candidates, query, language)
		if knowledge.Settled(hits, found.Ceiling) || n >= limit.MostCandidates {
			return hits, nil
		}
	}
}

// inFolderOrder makes ties fall as they do in the embedded store, however Qdrant ordered them.
func inFolderOrder(points []qdrant.Fields) (sections []knowledge.Section, ok bool) {
	byPosition := map[int]knowledge.Section{}
	for _, fields := range points {
		position, s, ok := parseSection(fields)
		if !ok {
			return nil, false
		}
		byPosition[position] = s
	}
	for _, position := range slices.Sorted(maps.Keys(byPosition)) {
		sections = append(sections, byPosition[position])
	}
	return sections, true
}

func (r *remote) needsSync(shelf Shelf, why string) error {
	return fmt.Errorf("%s/%s in Qdrant %s; %w with `interlock knowledge sync --tenant %[1]s`", r.tenant, shelf, why, ErrNeedsSync)
}
