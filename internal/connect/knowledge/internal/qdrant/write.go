package qdrant

import (
	"context"
	"fmt"
	"slices"

	client "github.com/qdrant/go-client/qdrant"

	"github.com/interlock/interlock/internal/base/limit"
)

// Put stores points, replacing those with the same keys. After a failure, some may be stored.
func (t *Tenant) Put(ctx context.Context, points ...Point) error {
	for batch := range slices.Chunk(points, limit.QdrantBatch) {
		request := &client.UpsertPoints{CollectionName: t.collection, Wait: new(true)}
		for _, point := range batch {
			encoded, err := t.encode(point)
			if err != nil {
				return err
			}
			request.Points = append(request.Points, encoded)
		}
		if err := checkApplied(t.connection.Points().Upsert(ctx, request)); err != nil {
			return err
		}
	}
	return nil
}

// DeleteExcept removes the points that match where, except those whose field has the value to keep.
func (t *Tenant) DeleteExcept(ctx context.Context, where Fields, field, keep string) error {
	filter := t.filter(where)
	filter.MustNot = []*client.Condition{client.NewMatchKeyword(field, keep)}
	return checkApplied(t.connection.Points().Delete(ctx, &client.DeletePoints{
		CollectionName: t.collection, Wait: new(true), Points: client.NewPointsSelectorFilter(filter),
	}))
}

// checkApplied fails unless a write has completed. Qdrant reports a wait that ran out as a status, not as an error.
func checkApplied(reply *client.PointsOperationResponse, err error) error {
	if err != nil {
		return err
	}
	if status := reply.GetResult().GetStatus(); status != client.UpdateStatus_Completed {
		return fmt.Errorf("a write to Qdrant ended as %s, and may not be applied", status)
	}
	return nil
}
