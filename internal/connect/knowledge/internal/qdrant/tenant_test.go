package qdrant

import (
	"slices"
	"strings"
	"testing"

	"github.com/interlock/interlock/internal/connect/knowledge/qdranttest"
)

func bound(t *testing.T, s *qdranttest.Server, name string) *Tenant {
	t.Helper()
	tenant, err := Bind(Server{URL: s.URL, Collection: "test", APIKey: qdranttest.APIKey}, name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tenant.Close)
	if err := tenant.EnsureCollection(t.Context(), 2, "kind"); err != nil {
		t.Fatal(err)
	}
	return tenant
}

func TestNoArgumentReachesAnotherTenant(t *testing.T) {
	s := qdranttest.Start(t)
	ctx := t.Context()
	acme, loja := bound(t, s, "acme"), bound(t, s, "loja")
	if err := loja.Put(ctx, Point{Key: "page", Fields: Fields{"text": "loja's"}}); err != nil {
		t.Fatal(err)
	}
	s.Named()

	asLoja := Fields{"tenant": "loja"}
	if got, err := acme.Get(ctx, "page"); got != nil || err != nil {
		t.Errorf("Get = %v, %v", got, err)
	}
	if err := acme.Put(ctx, Point{Key: "page", Fields: asLoja}); err != nil {
		t.Error(err)
	}
	if n, err := acme.Count(ctx, asLoja); n != 0 || err != nil {
		t.Errorf("Count = %d, %v", n, err)
	}
	for _, where := range []Fields{asLoja, nil} {
		if err := acme.DeleteExcept(ctx, where, "kind", "none"); err != nil {
			t.Error(err)
		}
	}
	if named := s.Named(); !slices.Equal(named, []string{"acme"}) {
		t.Errorf("acme's requests named %v", named)
	}
	if got, err := loja.Get(ctx, "page"); got["text"] != "loja's" {
		t.Errorf("loja's point is now %v, %v", got, err)
	}
}

func TestAHandleNeedsATenant(t *testing.T) {
	if _, err := Bind(Server{URL: qdranttest.Start(t).URL}, ""); err == nil {
		t.Error("bound to no tenant")
	}
}

func TestIDsDoNotRunTogether(t *testing.T) {
	if (&Tenant{name: "a:b"}).id("c").GetUuid() == (&Tenant{name: "a"}).id("b:c").GetUuid() {
		t.Error("two tenants share an id")
	}
}

func TestCollidingTermsAreMerged(t *testing.T) {
	if indices, values := sparse(map[string]float32{"costarring": 1, "liquid": 2}); len(indices) != 1 || values[0] != 3 {
		t.Errorf("got %v, %v", indices, values)
	}
}

func TestACollectionForOtherVectorsIsRefused(t *testing.T) {
	err := bound(t, qdranttest.Start(t), "acme").EnsureCollection(t.Context(), 3)
	if err == nil || !strings.Contains(err.Error(), "name a new `collection`") {
		t.Errorf("got %v", err)
	}
}
