package qdranttest

import (
	"testing"

	"github.com/qdrant/go-client/qdrant"
)

func TestTheStandInRefusesWhatCouldCrossTenants(t *testing.T) {
	const taken = "5c56c793-69f3-4fbf-87e6-c4bf54c28c26"
	point := func(tenant string) *qdrant.PointStruct {
		return &qdrant.PointStruct{Id: qdrant.NewID(taken), Payload: qdrant.NewValueMap(map[string]any{tenantField: tenant})}
	}
	acme := []*qdrant.Condition{qdrant.NewMatchKeyword(tenantField, "acme")}
	filtered := &qdrant.QueryPoints{Filter: &qdrant.Filter{Must: acme}, Query: qdrant.NewQuery(1)}
	s := &Server{points: map[string]*qdrant.PointStruct{taken: point("loja")}}
	if _, err := s.confined(&qdrant.QueryBatchPoints{QueryPoints: []*qdrant.QueryPoints{filtered}}); err != nil {
		t.Fatal(err)
	}
	for name, request := range map[string]any{
		"no filter":           &qdrant.CountPoints{},
		"should":              &qdrant.ScrollPoints{Filter: &qdrant.Filter{Should: acme}},
		"a text match":        &qdrant.ScrollPoints{Filter: &qdrant.Filter{Must: []*qdrant.Condition{qdrant.NewMatchText(tenantField, "acme")}}},
		"get by id":           &qdrant.GetPoints{},
		"delete by id":        &qdrant.DeletePoints{Points: qdrant.NewPointsSelector(qdrant.NewID(taken))},
		"drop the collection": &qdrant.DeleteCollection{},
		"another's id":        &qdrant.UpsertPoints{Points: []*qdrant.PointStruct{point("acme")}},
		"no owner":            &qdrant.UpsertPoints{Points: []*qdrant.PointStruct{{}}},
		"half a batch":        &qdrant.QueryBatchPoints{QueryPoints: []*qdrant.QueryPoints{filtered, {Query: qdrant.NewQuery(1)}}},
		"query by id":         &qdrant.QueryBatchPoints{QueryPoints: []*qdrant.QueryPoints{{Filter: filtered.Filter, Query: qdrant.NewQueryID(qdrant.NewID(taken))}}},
	} {
		if _, err := s.confined(request); err == nil {
			t.Errorf("%s passed as confined", name)
		}
	}
}
