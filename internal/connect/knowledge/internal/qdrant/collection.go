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
// that filters name. It never drops or reshapes one, as other tenants' points are in it.
func (t *Tenant) EnsureCollection(ctx context.Context, dimensions int, filtered ...string) error {
	describe := &client.GetCollectionInfoRequest{CollectionName: t.collection}
	reply, err := t.connection.Collections().Get(ctx, describe)
	if errors.Is(err, ErrNoCollection) {
		if err = t.create(ctx, dimensions); err == nil || status.Code(err) == codes.AlreadyExists {
			reply, err = t.connection.Collections().Get(ctx, describe)
		}
	}
	if err != nil {
		return err
	}
	if !fits(reply.GetResult().GetConfig().GetParams(), dimensions) {
		return fmt.Errorf("the collection %q was made for other vectors; name a new `collection` in interlock.yaml, and sync every tenant", t.collection)
	}
	for _, field := range append([]string{tenantField}, filtered...) {
		if reply.GetResult().GetPayloadSchema()[field] != nil {
			continue
		}
		if err := applied(t.connection.Points().CreateFieldIndex(ctx, &client.CreateFieldIndexCollection{
			CollectionName: t.collection, Wait: new(true), FieldName: field, FieldType: client.FieldType_FieldTypeKeyword.Enum(),
			FieldIndexParams: client.NewPayloadIndexParamsKeyword(&client.KeywordIndexParams{IsTenant: new(field == tenantField)}),
		})); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tenant) create(ctx context.Context, dimensions int) error {
	_, err := t.connection.Collections().Create(ctx, &client.CreateCollection{
		CollectionName:      t.collection,
		VectorsConfig:       client.NewVectorsConfigMap(map[string]*client.VectorParams{denseVector: {Size: uint64(dimensions), Distance: client.Distance_Dot}}),
		SparseVectorsConfig: client.NewSparseVectorsConfig(map[string]*client.SparseVectorParams{sparseVector: {}}),
		HnswConfig:          &client.HnswConfigDiff{M: new(uint64(0))}, // exact searches use no graph
	})
	return err
}

// fits refuses Qdrant's own weighting of terms, which counts every tenant's documents.
func fits(params *client.CollectionParams, dimensions int) bool {
	meaning := params.GetVectorsConfig().GetParamsMap().GetMap()[denseVector]
	terms := params.GetSparseVectorsConfig().GetMap()[sparseVector]
	return meaning.GetSize() == uint64(dimensions) && meaning.GetDistance() == client.Distance_Dot &&
		terms != nil && terms.GetModifier() == client.Modifier_None
}
