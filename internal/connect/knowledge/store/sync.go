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

// Synced says what a sync did to one corpus.
type Synced struct {
	Corpus   Corpus
	Sections int
	// Changed is whether searches now see other documents than before.
	Changed bool
	// Removed counts the sections of earlier editions that were deleted.
	Removed int
}

// Sync makes Qdrant hold exactly these documents for the tenant. Searches see a corpus as it was until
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
	if err := points.EnsureCollection(ctx, embedding.Static().Dim(), corpusField, editionField, languageField); err != nil {
		return nil, err
	}
	var done []Synced
	for _, corpus := range corpora {
		synced, err := syncCorpus(ctx, points, corpus, documents[corpus])
		if err != nil {
			return done, fmt.Errorf("%s: %w", corpus, err)
		}
		done = append(done, synced)
	}
	return done, nil
}

func syncCorpus(ctx context.Context, points *qdrant.Tenant, corpus Corpus, sections []knowledge.Section) (Synced, error) {
	before, err := points.Get(ctx, manifestKey(corpus), statisticsField)
	if err != nil {
		return Synced{}, fmt.Errorf("reading the manifest: %w", err)
	}
	edition := editionOf(sections)
	if err := publish(ctx, points, corpus, edition, sections); err != nil {
		return Synced{}, err
	}
	inCorpus := qdrant.Fields{corpusField: string(corpus)}
	total, err := points.Count(ctx, inCorpus)
	if err != nil {
		return Synced{}, fmt.Errorf("counting the sections: %w", err)
	}
	if err := points.DeleteExcept(ctx, inCorpus, editionField, edition); err != nil {
		return Synced{}, fmt.Errorf("deleting earlier editions: %w", err)
	}
	if err := verifyEdition(ctx, points, corpus, edition, len(sections)); err != nil {
		return Synced{}, err
	}
	return Synced{
		Corpus:   corpus,
		Sections: len(sections),
		Changed:  before[editionField] != edition,
		Removed:  total - len(sections),
	}, nil
}

// publish stores an edition's sections, and then the manifest that names it.
func publish(ctx context.Context, points *qdrant.Tenant, corpus Corpus, edition string, sections []knowledge.Section) error {
	index := knowledge.NewIndex(sections)
	all := make([]qdrant.Point, len(sections))
	for i, section := range sections {
		all[i] = sectionPoint(corpus, edition, i, section, index.Features(i))
	}
	if err := points.Put(ctx, all...); err != nil {
		return fmt.Errorf("storing the sections: %w", err)
	}
	manifest, err := manifestPoint(corpus, edition, index.Statistics())
	if err != nil {
		return err
	}
	// Once the manifest is stored, searches use the new edition.
	if err := points.Put(ctx, manifest); err != nil {
		return fmt.Errorf("storing the manifest: %w", err)
	}
	return nil
}

// verifyEdition notices a competing sync, since each sync deletes the other's edition.
func verifyEdition(ctx context.Context, points *qdrant.Tenant, corpus Corpus, edition string, sections int) error {
	manifest, err := points.Get(ctx, manifestKey(corpus), statisticsField)
	if err != nil {
		return fmt.Errorf("reading the new manifest: %w", err)
	}
	stored, err := points.Count(ctx, inEdition(corpus, edition))
	if err != nil {
		return fmt.Errorf("counting the new sections: %w", err)
	}
	if stored != sections || manifest[editionField] != edition {
		return fmt.Errorf("something else changed these documents during the sync; %w", ErrNeedsSync)
	}
	return nil
}
