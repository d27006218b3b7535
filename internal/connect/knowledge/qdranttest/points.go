package qdranttest

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// defaultLimit is how many points Qdrant returns for a request without a limit.
const defaultLimit = 10

// points implements Qdrant's service for points. Server.intercept holds the lock during each request.
type points struct {
	qdrant.UnimplementedPointsServer
	*Server
}

func (s points) CreateFieldIndex(_ context.Context, r *qdrant.CreateFieldIndexCollection) (*qdrant.PointsOperationResponse, error) {
	return s.write(r.GetWait(), func() {
		s.indexed[r.GetFieldName()] = &qdrant.PayloadSchemaInfo{Params: r.GetFieldIndexParams()}
	}), nil
}

func (s points) Upsert(_ context.Context, r *qdrant.UpsertPoints) (*qdrant.PointsOperationResponse, error) {
	for _, p := range r.GetPoints() {
		if uuid.Validate(p.GetId().GetUuid()) != nil {
			return nil, status.Error(codes.InvalidArgument, "an id is not a UUID")
		}
		for name, v := range p.GetVectors().GetVectors().GetVectors() {
			if !s.fitsCollection(name, v.GetDense(), v.GetSparse()) {
				return nil, status.Errorf(codes.InvalidArgument, "the vector %q doesn't fit the collection", name)
			}
		}
	}
	return s.write(r.GetWait(), func() {
		for _, p := range r.GetPoints() {
			s.points[p.GetId().GetUuid()] = p
		}
	}), nil
}

func (s points) Delete(_ context.Context, r *qdrant.DeletePoints) (*qdrant.PointsOperationResponse, error) {
	return s.write(r.GetWait(), func() {
		for _, p := range s.matching(r.GetPoints().GetFilter()) {
			delete(s.points, p.GetId().GetUuid())
		}
	}), nil
}

// write never applies a change that isn't waited for, which is the worst that Qdrant may do in the meantime.
func (s points) write(wait bool, apply func()) *qdrant.PointsOperationResponse {
	result := qdrant.UpdateStatus_Acknowledged
	if wait && !s.Lags.Load() {
		apply()
		result = qdrant.UpdateStatus_Completed
	}
	return &qdrant.PointsOperationResponse{Result: &qdrant.UpdateResult{Status: result}}
}

func (s points) Count(_ context.Context, r *qdrant.CountPoints) (*qdrant.CountResponse, error) {
	return &qdrant.CountResponse{Result: &qdrant.CountResult{Count: uint64(len(s.matching(r.GetFilter())))}}, nil
}

func (s points) Scroll(_ context.Context, r *qdrant.ScrollPoints) (*qdrant.ScrollResponse, error) {
	reply := &qdrant.ScrollResponse{}
	found := s.matching(r.GetFilter())
	for _, p := range found[:min(len(found), int(cmp.Or(r.GetLimit(), defaultLimit)))] {
		reply.Result = append(reply.Result, &qdrant.RetrievedPoint{Id: p.GetId(), Payload: selectedPayload(p, r.GetWithPayload())})
	}
	return reply, nil
}

func (s points) QueryBatch(_ context.Context, r *qdrant.QueryBatchPoints) (*qdrant.QueryBatchResponse, error) {
	reply := &qdrant.QueryBatchResponse{}
	for _, query := range r.GetQueryPoints() {
		nearest := query.GetQuery().GetNearest()
		filter := query.GetFilter()
		if !s.fitsCollection(query.GetUsing(), nearest.GetDense(), nearest.GetSparse()) {
			return nil, status.Errorf(codes.InvalidArgument, "the vector %q doesn't fit the collection", query.GetUsing())
		}
		if s.IgnoresFilters.Load() {
			filter = nil
		}
		var scored []*qdrant.ScoredPoint
		for _, p := range s.matching(filter) {
			if score, ok := product(nearest, p.GetVectors().GetVectors().GetVectors()[query.GetUsing()]); ok {
				scored = append(scored, &qdrant.ScoredPoint{Id: p.GetId(), Score: score, Payload: selectedPayload(p, query.GetWithPayload())})
			}
		}
		slices.SortFunc(scored, func(a, b *qdrant.ScoredPoint) int { return cmp.Compare(b.Score, a.Score) })
		best := scored[:min(len(scored), int(cmp.Or(query.GetLimit(), defaultLimit)))]
		reply.Result = append(reply.Result, &qdrant.BatchResult{Result: best})
	}
	return reply, nil
}

// fitsCollection reports whether the collection was created with a vector of this name and shape.
func (s points) fitsCollection(name string, dense *qdrant.DenseVector, sparse *qdrant.SparseVector) bool {
	if dense != nil {
		return s.created.GetVectorsConfig().GetParamsMap().GetMap()[name].GetSize() == uint64(len(dense.GetData()))
	}
	unique := slices.Compact(slices.Sorted(slices.Values(sparse.GetIndices())))
	return s.created.GetSparseVectorsConfig().GetMap()[name] != nil && len(unique) == len(sparse.GetValues())
}

// matching returns points in a new order each time, since Qdrant promises none among equals.
func (s points) matching(filter *qdrant.Filter) (found []*qdrant.PointStruct) {
	for _, p := range s.points {
		holds := func(c *qdrant.Condition) bool { return s.holds(c, p) }
		fails := func(c *qdrant.Condition) bool { return !s.holds(c, p) }
		if !slices.ContainsFunc(filter.GetMust(), fails) && !slices.ContainsFunc(filter.GetMustNot(), holds) {
			found = append(found, p)
		}
	}
	return found
}

func (s points) holds(c *qdrant.Condition, p *qdrant.PointStruct) bool {
	if ids := c.GetHasId(); ids != nil {
		return slices.ContainsFunc(ids.GetHasId(), func(id *qdrant.PointId) bool { return id.GetUuid() == p.GetId().GetUuid() })
	}
	key := c.GetField().GetKey()
	if s.indexed[key] == nil {
		s.t.Errorf("a filter names %q, which has no index; strict mode would refuse it", key)
	}
	v := p.GetPayload()[key]
	return v != nil && v.GetStringValue() == c.GetField().GetMatch().GetKeyword()
}

// product returns the dot product. There is none for a point without the vector, or for a sparse one that shares no index.
func product(query *qdrant.VectorInput, v *qdrant.Vector) (score float32, ok bool) {
	for i, x := range v.GetDense().GetData() {
		score += x * query.GetDense().GetData()[i]
		ok = true
	}
	for i, index := range v.GetSparse().GetIndices() {
		if j := slices.Index(query.GetSparse().GetIndices(), index); j >= 0 {
			score += v.GetSparse().GetValues()[i] * query.GetSparse().GetValues()[j]
			ok = true
		}
	}
	return score, ok
}

func selectedPayload(p *qdrant.PointStruct, selector *qdrant.WithPayloadSelector) map[string]*qdrant.Value {
	if !selector.GetEnable() && selector.GetExclude() == nil {
		return nil
	}
	payload := maps.Clone(p.GetPayload())
	for _, name := range selector.GetExclude().GetFields() {
		delete(payload, name)
	}
	return payload
}
