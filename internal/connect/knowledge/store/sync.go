package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/interlock/interlock/internal/connect/knowledge"
	"github.com/interlock/interlock/internal/connect/knowledge/internal/qdrant"
	"github.com/interlock/interlock/internal/understand/embedding"
)

// ErrEmbedded means that there is nothing to sync to.
var ErrEmbedded = errors.New("the store is embedded and needs no sync")

// Synced says what a sync did to one shelf.
type Synced struct {
	Shelf    Shelf
	Sections int
	// Changed is whether searches now see other documents than before.
	Changed bool
	// Removed counts the points of earlier syncs.
	Removed int
}

// Sync makes Qdrant hold exactly these documents for the tenant. Searches see a shelf as it was until
// all of its new sections are stored. Repeating a sync is safe, and repairs whatever was damaged.
func Sync(ctx context.Context, o Options, documents Documents) ([]Synced, error) {
	if o.Qdrant == nil {
		return nil, ErrEmbedded
	}
	points, err := bind(o, o.Qdrant.APIKey)
	if err != nil {
		return nil, err
	}
	defer points.Close()
	if err := points.EnsureCollection(ctx, embedding.Static().Dim(), shelfField, editionField, languageField); err != nil {
		return nil, err
	}
	var done []Synced
	for _, shelf := range shelves {
		synced, err := syncShelf(ctx, points, shelf, documents[shelf])
		if err != nil {
			return done, fmt.Errorf("%s: %w", shelf, err)
		}
		done = append(done, synced)
	}
	return done, nil
}

func syncShelf(ctx context.Context, points *qdrant.Tenant, shelf Shelf, sections []knowledge.Section) (Synced, error) {
	before, err := points.Get(ctx, manifestKey(shelf), statisticsField)
	if err != nil {
		return Synced{}, err
	}
	edition := editionOf(sections)
	if err := publish(ctx, points, shelf, edition, sections); err != nil {
		return Synced{}, err
	}
	onShelf := qdrant.Fields{shelfField: string(shelf)}
	all, err := points.Count(ctx, onShelf)
	if err != nil {
		return Synced{}, err
	}
	if err := points.DeleteExcept(ctx, onShelf, editionField, edition); err != nil {
		return Synced{}, err
	}
	if err := confirm(ctx, points, shelf, edition, len(sections)); err != nil {
		return Synced{}, err
	}
	return Synced{Shelf: shelf, Sections: len(sections), Changed: before[editionField] != edition, Removed: all - len(sections)}, nil
}

func publish(ctx context.Context, points *qdrant.Tenant, shelf Shelf, edition string, sections []knowledge.Section) error {
	index := knowledge.NewIndex(sections)
	all := make([]qdrant.Point, len(sections))
	for i, s := range sections {
		all[i] = sectionPoint(shelf, edition, i, s, index.Features(i))
	}
	if err := points.Put(ctx, all...); err != nil {
		return err
	}
	manifest, err := manifestPoint(shelf, edition, index.Statistics())
	if err != nil {
		return err
	}
	return points.Put(ctx, manifest) // from here on, searches use the new edition
}

// confirm notices a competing sync, since each deletes the other's edition.
func confirm(ctx context.Context, points *qdrant.Tenant, shelf Shelf, edition string, sections int) error {
	manifest, err := points.Get(ctx, manifestKey(shelf), statisticsField)
	if err != nil {
		return err
	}
	stored, err := points.Count(ctx, inEdition(shelf, edition))
	if err == nil && (stored != sections || manifest[editionField] != edition) {
		return fmt.Errorf("something else changed these documents during the sync; %w", ErrNeedsSync)
	}
	return err
}
