package qdrant

import (
	"context"
	"errors"

	client "github.com/qdrant/go-client/qdrant"

	"github.com/interlock/interlock/internal/connect/knowledge"
)

// Get returns a point's fields, except those named, or nil if there is no such point.
func (t *Tenant) Get(ctx context.Context, key string, except ...string) (Fields, error) {
	filter := t.filter(nil) // this is a Scroll, because Qdrant's own Get takes no filter
	filter.Must = append(filter.Must, client.NewHasID(t.id(key)))
	payload := client.NewWithPayload(true)
	if len(except) > 0 {
		payload = client.NewWithPayloadExclude(except...)
	}
	reply, err := t.connection.Points().Scroll(ctx, &client.ScrollPoints{
		CollectionName: t.collection, Filter: filter, Limit: new(uint32(1)), WithPayload: payload,
	})
	if err != nil {
		return nil, err
	}
	if len(reply.GetResult()) == 0 {
		return nil, nil
	}
	point := reply.GetResult()[0]
	if point.GetId().GetUuid() != t.id(key).GetUuid() {
		return nil, errors.New("the answer from Qdrant holds another point than the one asked for")
	}
	return t.decode(point.GetPayload(), nil)
}

// Count returns the exact number of points that match.
func (t *Tenant) Count(ctx context.Context, where Fields) (int, error) {
	request := &client.CountPoints{CollectionName: t.collection, Filter: t.filter(where), Exact: new(true)}
	reply, err := t.connection.Points().Count(ctx, request)
	return int(reply.GetResult().GetCount()), err
}

// Candidates are the points nearest to a query.
type Candidates struct {
	// Points may hold a point twice.
	Points []Fields
	// Ceiling bounds the sum of the two products for any point that was left out. It is 0 if none was.
	Ceiling float64
}

// Nearest returns the best count matching points by meaning, and the best count by terms.
// The search is exact, since an approximate one changes its answer as Qdrant rearranges its graphs.
func (t *Tenant) Nearest(ctx context.Context, where Fields, query knowledge.Features, count int) (Candidates, error) {
	request := func(vector string, nearest *client.Query) *client.QueryPoints {
		return &client.QueryPoints{
			CollectionName: t.collection,
			Filter:         t.filter(where),
			Using:          &vector,
			Query:          nearest,
			Limit:          new(uint64(count)),
			Params:         &client.SearchParams{Exact: new(true)},
			WithPayload:    client.NewWithPayload(true),
		}
	}
	requests := []*client.QueryPoints{request(denseVector, client.NewQueryDense(query.Meaning))}
	if len(query.Terms) > 0 {
		requests = append(requests, request(sparseVector, client.NewQuerySparse(sparse(query.Terms))))
	}
	reply, err := t.connection.Points().QueryBatch(ctx, &client.QueryBatchPoints{CollectionName: t.collection, QueryPoints: requests})
	if err != nil {
		return Candidates{}, err
	}
	lists := reply.GetResult()
	if len(lists) != len(requests) {
		return Candidates{}, errors.New("the answer from Qdrant doesn't have one list for each query")
	}
	return t.decodeCandidates(lists, where, count)
}

// decodeCandidates merges the lists that Nearest asked for, of which the first is by meaning.
func (t *Tenant) decodeCandidates(lists []*client.BatchResult, where Fields, count int) (Candidates, error) {
	// Every section has a vector for its meaning, so a short first list has left nothing out.
	mayHaveMore := len(lists[0].GetResult()) >= count
	var found Candidates
	for _, list := range lists {
		for _, point := range list.GetResult() {
			fields, err := t.decode(point.GetPayload(), where)
			if err != nil {
				return Candidates{}, err
			}
			found.Points = append(found.Points, fields)
		}
		// A point that a full list left out scores no more than the list's last.
		if mayHaveMore && len(list.GetResult()) >= count {
			found.Ceiling += float64(list.GetResult()[count-1].GetScore())
		}
	}
	return found, nil
}
