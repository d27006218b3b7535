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

// id derives from the tenant because a collection has one space of ids, and an upsert replaces whatever has the id.
func (t *Tenant) id(key string) *client.PointId {
	const customVersion = 8
	name := fmt.Appendf(nil, "%d:%s:%s", len(t.name), t.name, key)
	return client.NewIDUUID(uuid.NewHash(sha256.New(), uuid.NameSpaceOID, name, customVersion).String())
}

// filter is the source of every filter. Further conditions can only narrow it.
func (t *Tenant) filter(where Fields) *client.Filter {
	must := []*client.Condition{client.NewMatchKeyword(tenantField, t.name)}
	for _, name := range slices.Sorted(maps.Keys(where)) {
		must = append(must, client.NewMatchKeyword(name, where[name]))
	}
	return &client.Filter{Must: must}
}

func (t *Tenant) encode(p Point) (*client.PointStruct, error) {
	payload := map[string]*client.Value{}
	for name, text := range p.Fields {
		if !utf8.ValidString(text) {
			return nil, fmt.Errorf("the %s %q is not UTF-8", name, text)
		}
		payload[name] = client.NewValueString(text)
	}
	payload[tenantField] = client.NewValueString(t.name)
	vectors := map[string]*client.Vector{}
	if len(p.Features.Meaning) > 0 {
		vectors[denseVector] = client.NewVectorDense(p.Features.Meaning)
	}
	if len(p.Features.Terms) > 0 {
		vectors[sparseVector] = client.NewVectorSparse(sparse(p.Features.Terms))
	}
	return &client.PointStruct{Id: t.id(p.Key), Payload: payload, Vectors: client.NewVectorsMap(vectors)}, nil
}

// decode doesn't take the server's word that it applied the filter.
func (t *Tenant) decode(payload map[string]*client.Value, where Fields) (Fields, error) {
	fields := Fields{}
	for name, v := range payload {
		fields[name] = v.GetStringValue()
	}
	confined := fields[tenantField] == t.name
	for name, wanted := range where {
		confined = confined && fields[name] == wanted
	}
	if !confined {
		return nil, errors.New("the answer from Qdrant holds a point that the filter excludes")
	}
	return fields, nil
}

// sparse adds up terms whose hashes collide, as indices must be unique. That can only raise a product.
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
