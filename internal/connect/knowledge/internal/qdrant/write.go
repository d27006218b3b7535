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
		for _, p := range batch {
			encoded, err := t.encode(p)
			if err != nil {
				return err
			}
			request.Points = append(request.Points, encoded)
		}
		if err := applied(t.connection.Points().Upsert(ctx, request)); err != nil {
			return err
		}
	}
	return nil
}

// DeleteExcept removes the points that match where, but for those whose field has the value to keep.
func (t *Tenant) DeleteExcept(ctx context.Context, where Fields, field, keep string) error {
	filter := t.filter(where)
	filter.MustNot = []*client.Condition{client.NewMatchKeyword(field, keep)}
	return applied(t.connection.Points().Delete(ctx, &client.DeletePoints{
		CollectionName: t.collection, Wait: new(true), Points: client.NewPointsSelectorFilter(filter),
	}))
}

// applied looks at the status too, since a wait that runs out is no error to Qdrant.
func applied(reply *client.PointsOperationResponse, err error) error {
	if s := reply.GetResult().GetStatus(); err == nil && s != client.UpdateStatus_Completed {
		return fmt.Errorf("a write to Qdrant ended as %s, and may not be applied", s)
	}
	return err
}
