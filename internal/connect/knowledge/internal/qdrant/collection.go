package qdrant

import (
	"context"
	"errors"
	"fmt"

	client "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// EnsureCollection creates the collection if need be, with an index on the tenant and on each field
// that filters name. It never drops or alters a collection, as other tenants' points are in it.
func (t *Tenant) EnsureCollection(ctx context.Context, dimensions int, filtered ...string) error {
	info, err := t.describe(ctx)
	if errors.Is(err, ErrNoCollection) {
		// Another tenant's sync may create the collection at the same moment.
		if err := t.create(ctx, dimensions); err != nil && status.Code(err) != codes.AlreadyExists {
			return fmt.Errorf("creating the collection: %w", err)
		}
		info, err = t.describe(ctx)
	}
	if err != nil {
		return fmt.Errorf("looking up the collection: %w", err)
	}
	if !hasOurVectors(info.GetConfig().GetParams(), dimensions) {
		return fmt.Errorf("the collection %q was made for other vectors; name a new `collection` in interlock.yaml, and sync every tenant",
			t.collection)
	}
	for _, field := range append([]string{tenantField}, filtered...) {
		if info.GetPayloadSchema()[field] != nil {
			continue
		}
		if err := t.createIndex(ctx, field); err != nil {
			return fmt.Errorf("indexing the field %s: %w", field, err)
		}
	}
	return nil
}

func (t *Tenant) describe(ctx context.Context) (*client.CollectionInfo, error) {
	reply, err := t.connection.Collections().Get(ctx, &client.GetCollectionInfoRequest{CollectionName: t.collection})
	return reply.GetResult(), err
}

func (t *Tenant) createIndex(ctx context.Context, field string) error {
	return checkApplied(t.connection.Points().CreateFieldIndex(ctx, &client.CreateFieldIndexCollection{
		CollectionName:   t.collection,
		Wait:             new(true),
		FieldName:        field,
		FieldType:        client.FieldType_FieldTypeKeyword.Enum(),
		FieldIndexParams: client.NewPayloadIndexParamsKeyword(&client.KeywordIndexParams{IsTenant: new(field == tenantField)}),
	}))
}

func (t *Tenant) create(ctx context.Context, dimensions int) error {
	dense := &client.VectorParams{Size: uint64(dimensions), Distance: client.Distance_Dot}
	_, err := t.connection.Collections().Create(ctx, &client.CreateCollection{
		CollectionName:      t.collection,
		VectorsConfig:       client.NewVectorsConfigMap(map[string]*client.VectorParams{denseVector: dense}),
		SparseVectorsConfig: client.NewSparseVectorsConfig(map[string]*client.SparseVectorParams{sparseVector: {}}),
		HnswConfig:          &client.HnswConfigDiff{M: new(uint64(0))}, // exact searches use no graph
	})
	return err
}

// hasOurVectors reports whether a collection has the vectors that create would give it. In particular, Qdrant must not
// weigh terms itself, because it would count every tenant's documents.
func hasOurVectors(params *client.CollectionParams, dimensions int) bool {
	meaning := params.GetVectorsConfig().GetParamsMap().GetMap()[denseVector]
	terms := params.GetSparseVectorsConfig().GetMap()[sparseVector]
	meaningFits := meaning.GetSize() == uint64(dimensions) && meaning.GetDistance() == client.Distance_Dot
	termsFit := terms != nil && terms.GetModifier() == client.Modifier_None
	return meaningFits && termsFit
}
