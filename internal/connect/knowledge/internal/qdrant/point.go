package qdrant

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/google/uuid"
	client "github.com/qdrant/go-client/qdrant"

	"github.com/interlock/interlock/internal/connect/knowledge"
)

const (
	tenantField  = "tenant"
	denseVector  = "meaning"
	sparseVector = "terms"
)

// Fields are a point's payload or, as a filter, the values that it must have.
type Fields map[string]string

// A Point is a record to store.
type Point struct {
	// Key is unique within the tenant.
	Key    string
	Fields Fields
	// Features may be empty, and then no query finds the point.
	Features knowledge.Features
}

// id derives a point's id from its key and the tenant's name. All tenants share a collection's ids, and storing a point
// replaces whichever point has its id.
func (t *Tenant) id(key string) *client.PointId {
	const customVersion = 8
	name := fmt.Appendf(nil, "%d:%s:%s", len(t.name), t.name, key)
	return client.NewIDUUID(uuid.NewHash(sha256.New(), uuid.NameSpaceOID, name, customVersion).String())
}

// filter matches the tenant's points that have the given fields. Every request's filter starts here, and can only be narrowed.
func (t *Tenant) filter(where Fields) *client.Filter {
	must := []*client.Condition{client.NewMatchKeyword(tenantField, t.name)}
	for _, name := range slices.Sorted(maps.Keys(where)) {
		must = append(must, client.NewMatchKeyword(name, where[name]))
	}
	return &client.Filter{Must: must}
}

func (t *Tenant) encode(point Point) (*client.PointStruct, error) {
	payload := map[string]*client.Value{}
	for name, text := range point.Fields {
		if !utf8.ValidString(text) {
			return nil, fmt.Errorf("the %s %q is not UTF-8", name, text)
		}
		payload[name] = client.NewValueString(text)
	}
	payload[tenantField] = client.NewValueString(t.name)
	vectors := map[string]*client.Vector{}
	if len(point.Features.Meaning) > 0 {
		vectors[denseVector] = client.NewVectorDense(point.Features.Meaning)
	}
	if len(point.Features.Terms) > 0 {
		vectors[sparseVector] = client.NewVectorSparse(sparse(point.Features.Terms))
	}
	return &client.PointStruct{Id: t.id(point.Key), Payload: payload, Vectors: client.NewVectorsMap(vectors)}, nil
}

// decode returns a point's fields. It checks them against the filter again, in case the server didn't apply it.
func (t *Tenant) decode(payload map[string]*client.Value, where Fields) (Fields, error) {
	fields := Fields{}
	for name, v := range payload {
		fields[name] = v.GetStringValue()
	}
	matches := fields[tenantField] == t.name
	for name, wanted := range where {
		matches = matches && fields[name] == wanted
	}
	if !matches {
		return nil, errors.New("the answer from Qdrant holds a point that the filter excludes")
	}
	return fields, nil
}

// sparse turns terms into a sparse vector, indexed by their hashes. Indices must be unique, so terms whose hashes collide
// are added up. That can only raise a product, so no candidate is missed.
func sparse(terms map[string]float32) (indices []uint32, values []float32) {
	merged := map[uint32]float32{}
	for _, term := range slices.Sorted(maps.Keys(terms)) {
		hash := fnv.New32a()
		hash.Write([]byte(term))
		merged[hash.Sum32()] += terms[term]
	}
	indices = slices.Sorted(maps.Keys(merged))
	for _, i := range indices {
		values = append(values, merged[i])
	}
	return indices, values
}
