package qdranttest

import (
	"context"
	"maps"

	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// collections implements Qdrant's service for collections.
type collections struct {
	qdrant.UnimplementedCollectionsServer
	*Server
}

func (c collections) Create(_ context.Context, r *qdrant.CreateCollection) (*qdrant.CollectionOperationResponse, error) {
	if c.created != nil {
		return nil, status.Error(codes.AlreadyExists, "there is a collection already")
	}
	c.created = r
	return &qdrant.CollectionOperationResponse{Result: true}, nil
}

func (c collections) Get(context.Context, *qdrant.GetCollectionInfoRequest) (*qdrant.GetCollectionInfoResponse, error) {
	params := &qdrant.CollectionParams{
		VectorsConfig:       c.created.GetVectorsConfig(),
		SparseVectorsConfig: c.created.GetSparseVectorsConfig(),
	}
	return &qdrant.GetCollectionInfoResponse{
		Result: &qdrant.CollectionInfo{Config: &qdrant.CollectionConfig{Params: params}, PayloadSchema: maps.Clone(c.indexed)},
	}, nil
}
