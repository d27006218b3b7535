package qdranttest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/qdrant/go-client/qdrant"
)

const tenantField = "tenant"

// confined returns the one tenant whose points a request can reach, or none if it concerns only the
// collection. A kind of request that it doesn't know is an error.
func (s *Server) confined(request any) (tenants []string, err error) {
	var filters []*qdrant.Filter
	switch r := request.(type) {
	case *qdrant.GetCollectionInfoRequest, *qdrant.CreateCollection, *qdrant.CreateFieldIndexCollection:
		return nil, nil
	case *qdrant.ScrollPoints:
		filters = append(filters, r.GetFilter())
	case *qdrant.CountPoints:
		filters = append(filters, r.GetFilter())
	case *qdrant.DeletePoints:
		filters = append(filters, r.GetPoints().GetFilter())
	case *qdrant.QueryBatchPoints:
		for _, query := range r.GetQueryPoints() {
			nearest := query.GetQuery().GetNearest()
			hasVector := nearest.GetDense() != nil || nearest.GetSparse() != nil
			fetchesPoints := len(query.GetPrefetch()) > 0 || query.GetLookupFrom() != nil
			if !hasVector || fetchesPoints {
				return nil, errors.New("a query must carry its own vector, as Qdrant fetches example points unfiltered")
			}
			filters = append(filters, query.GetFilter())
		}
	case *qdrant.UpsertPoints:
		for _, p := range r.GetPoints() {
			if old := s.points[p.GetId().GetUuid()]; old != nil && owner(old) != owner(p) {
				return nil, fmt.Errorf("a point of %q would replace one of %q", owner(p), owner(old))
			}
			tenants = append(tenants, owner(p))
		}
	default:
		return nil, fmt.Errorf("%T is not known to be safe", request)
	}
	for _, filter := range filters {
		tenants = append(tenants, requiredTenant(filter))
	}
	tenants = slices.Compact(tenants)
	if len(tenants) != 1 || tenants[0] == "" {
		return nil, fmt.Errorf("it must name one tenant throughout, and names %q", tenants)
	}
	return tenants, nil
}

// owner returns the tenant of a point.
func owner(p *qdrant.PointStruct) string { return p.GetPayload()[tenantField].GetStringValue() }

// requiredTenant returns the tenant in a filter's `must` conditions, or "".
func requiredTenant(filter *qdrant.Filter) string {
	for _, condition := range filter.GetMust() {
		if field := condition.GetField(); field.GetKey() == tenantField {
			return field.GetMatch().GetKeyword()
		}
	}
	return ""
}
