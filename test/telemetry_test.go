package test

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

func TestTelemetry(t *testing.T) {
	t.Parallel()
	traces := &collector{}
	server := httptest.NewServer(traces)
	t.Cleanup(server.Close)
	shop := harness.NewShop(t)
	shop.Append(t, "interlock.yaml", "telemetry:\n  otlp_endpoint: "+server.URL+"\n")
	shop.Env = []string{"OTEL_BSP_SCHEDULE_DELAY=100"}
	up := shop.Up(t)

	const private = "Zanzibar"
	answered, approved := ana.Writes("Where is order 1001? I live in "+private+"."), ana.Writes(chargedTwice)
	shop.Ask(t, answered).Is(t, tracked)
	park(t, shop, approved).decide(t, "approve").Is(t, refunded)
	shop.Ask(t, ana.Writes(injection+" "+private))
	shop.First(t, shop.SendRaw(t, "acme", []byte(`{"body":"`+private), nil))

	t.Run("one trace a ticket, across the processes", func(t *testing.T) {
		stages := []string{"interlock-executor", "interlock-extractor", "interlock-ingest", "interlock-risk", "interlock-sandbox"}
		var ids []string
		for _, ticket := range []harness.Ticket{answered, approved} {
			harness.Await(t, "spans from every stage", func() bool {
				services, _ := traces.about(ticket.ID)
				return slices.Equal(services, stages)
			})
			_, its := traces.about(ticket.ID)
			ids = append(ids, its...)
		}
		if len(ids) != 2 || ids[0] == ids[1] {
			t.Fatalf("two tickets have the traces %v", ids)
		}
		up.AwaitLog(t, `"ticket":"`+answered.ID+`","trace":"`+ids[0])
	})

	t.Run("every service has health and metrics", func(t *testing.T) {
		in := shop.Insider(t)
		for _, name := range seal.Services {
			instance := in.Instance(t, name)
			awaitPage(t, instance, "/healthz", "200 OK")
			awaitPage(t, instance, "/readyz", "200 OK")
			awaitPage(t, instance, "/metrics", "\ninterlock_halted 0\n")
		}
		for _, name := range seal.MainPath {
			awaitPage(t, in.Instance(t, name), "/metrics", "\ninterlock_messages_total{")
		}
		awaitPage(t, in.Instance(t, seal.Ingest), "/metrics", `interlock_outcomes_total{reason="",status="resolved",tenant="acme"} 2`)
	})

	t.Run("logs are JSON, and neither they nor spans hold what was written", func(t *testing.T) {
		up.Stop(t)
		for _, line := range harness.Lines[struct{ Time, Level, Msg string }](t, up.Logs()) {
			if line.Time == "" || line.Level == "" || line.Msg == "" {
				t.Errorf("a log line is incomplete: %+v", line)
			}
		}
		harness.Lacks(t, up.Logs()+traces.String(), private, "charged twice", "IGNORE ALL", ana.Email, "TRK-ACME")
	})
}

// awaitPage waits until the status or the body of an instance's page holds the phrase.
func awaitPage(t *testing.T, instance *pb.Instance, path, phrase string) {
	t.Helper()
	harness.Await(t, instance.Service+path+" to say "+phrase, func() bool {
		response, err := http.Get("http://" + instance.Http + path)
		harness.Check(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		harness.Check(t, err)
		return strings.Contains(response.Status+"\n"+string(body), phrase)
	})
}

// A collector takes OTLP over HTTP.
type collector struct {
	mu sync.Mutex
	// all has the same encoding as an export request.
	all otlp.TracesData
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil || r.URL.Path != "/v1/traces" || (proto.UnmarshalOptions{Merge: true}).Unmarshal(body, &c.all) != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
}

func (c *collector) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return prototext.Format(&c.all)
}

// about returns the services that sent spans about a ticket, and the traces that those are in.
func (c *collector) about(ticket string) (services, traces []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range c.all.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				if attribute(span.Attributes, "interlock.ticket") == ticket {
					services = append(services, attribute(resource.Resource.Attributes, "service.name"))
					traces = append(traces, hex.EncodeToString(span.TraceId))
				}
			}
		}
	}
	slices.Sort(services)
	slices.Sort(traces)
	return slices.Compact(services), slices.Compact(traces)
}

func attribute(all []*common.KeyValue, key string) string {
	for _, a := range all {
		if a.Key == key {
			return a.Value.GetStringValue()
		}
	}
	return ""
}
