package erasure

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/ops/busserver/bustest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A site is the example shop's bus, with stand-ins for the services that erase acme's tickets from their own stores.
type site struct {
	*settings.Settings
	ops, ingest *bus.Client
	accounts    map[string]bus.Conn
	samples     records.Store
	// copies has a description of each copy that was stored, and where it is.
	copies map[string]place

	mu sync.Mutex
	// stored has, for each service, the tickets that it has not erased.
	stored map[string]map[string]*pb.LoggedRequester
	// inDoubt is a ticket that only the executor knows to be open, and underWay one that only ingest does.
	inDoubt, underWay string
	// batchesLeft is how many more batches the services take before they fail. If it is negative, they never do.
	batchesLeft int
}

type place struct {
	conn     bus.Conn
	stream   string
	sequence uint64
}

func newSite(t *testing.T) *site {
	t.Helper()
	config, err := settings.Load(foldertest.Folder(t, nil))
	must(t, err)
	bustest.Start(t, config, seal.Ingest, seal.Extractor, seal.Executor, seal.Audit)
	s := &site{
		Settings: config, ops: bustest.Join(t, config, seal.Ops), ingest: bustest.Join(t, config, seal.Ingest),
		accounts: map[string]bus.Conn{}, copies: map[string]place{},
		stored: map[string]map[string]*pb.LoggedRequester{}, batchesLeft: -1,
	}
	s.samples, err = records.Open(t.Context(), bustest.Join(t, config, seal.Extractor), bus.Samples)
	must(t, err)
	for _, tenant := range config.TenantNames {
		account, err := bus.ConnectEdge(config.BusOptions(), tenant)
		must(t, err)
		t.Cleanup(account.Close)
		must(t, account.DeclareTenant(t.Context(), config.BusOptions(), tenant))
		_, err = account.DeclareChannels(t.Context(), config.BusOptions(), tenant, []string{"http"})
		must(t, err)
		s.accounts[tenant] = account
	}
	for _, service := range Services {
		s.stored[service] = map[string]*pb.LoggedRequester{}
	}
	for _, service := range Services {
		s.startService(t, service)
	}
	return s
}

func (s *site) startService(t *testing.T, service string) {
	client := bustest.Join(t, s.Settings, service)
	answer := func(_ context.Context, batch seal.Verified[*pb.Erasure]) (*pb.ErasureReceipt, error) {
		return s.eraseBatch(service, batch.Message())
	}
	must(t, bus.Answer(t.Context(), client, bus.Erasures+service, answer))
	if service == seal.Audit {
		must(t, bus.Answer(t.Context(), client, bus.ErasureSearch, s.search))
	}
	must(t, client.NATS.Flush())
}

var errServiceDown = errors.New("the service is down")

func (s *site) eraseBatch(service string, batch *pb.Erasure) (*pb.ErasureReceipt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.batchesLeft == 0 {
		return nil, errServiceDown
	}
	s.batchesLeft--
	if batch.Tenant != "acme" || batch.Ground != "customer" || batch.By != "an operator" {
		return nil, fmt.Errorf("the batch is wrongly labelled: %v", batch)
	}
	receipt := &pb.ErasureReceipt{}
	for _, id := range batch.TicketIds {
		switch {
		case service == seal.Executor && id == s.inDoubt, service == seal.Ingest && id == s.underWay:
			receipt.OpenTicketIds = append(receipt.OpenTicketIds, id)
		case !batch.OnlyAsk:
			delete(s.stored[service], id)
		}
	}
	return receipt, nil
}

// search lists the senders of the tickets that the audit log still has, in pages.
func (s *site) search(_ context.Context, query seal.Verified[*pb.ErasureQuery]) (*pb.ErasurePage, error) {
	const pageSize = 40
	s.mu.Lock()
	defer s.mu.Unlock()
	log, start := s.stored[seal.Audit], query.Message().Cursor
	ids := slices.Sorted(maps.Keys(log))[start:]
	page := &pb.ErasurePage{}
	if len(ids) > pageSize {
		ids = ids[:pageSize]
		page.Cursor = start + pageSize
	}
	for _, id := range ids {
		page.Requesters = append(page.Requesters, log[id])
	}
	return page, nil
}

// addTicket stores one of acme's tickets in every service. Without an address, it is anonymous.
func (s *site) addTicket(id, email, conversation string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, tickets := range s.stored {
		tickets[id] = &pb.LoggedRequester{TicketId: id, Name: email, Requester: &pb.Requester{Email: email}, ConversationId: conversation}
	}
}

func (s *site) failAfter(batches int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.batchesLeft = batches
}

// copyKinds lists what addCopies stores for a ticket.
var copyKinds = []string{"dead letter", "JSON outcome", "protobuf outcome", "reply", "sample"}

// addCopies stores a copy of a ticket in each place where the bus keeps one.
func (s *site) addCopies(t *testing.T, tenant, id string) {
	t.Helper()
	ctx, account := t.Context(), s.accounts[tenant]
	encoded := func(data []byte, err error) []byte {
		must(t, err)
		return data
	}
	// note takes the stream's latest message to be the copy.
	note := func(kind string, conn bus.Conn, subject string) {
		name, err := conn.StreamNameBySubject(ctx, subject)
		must(t, err)
		stream, err := conn.Stream(ctx, name)
		must(t, err)
		s.copies[describeCopy(tenant, id, kind)] = place{conn, name, stream.CachedInfo().State.LastSeq}
	}
	publish := func(kind string, conn bus.Conn, msg *nats.Msg) {
		_, err := conn.PublishMsg(ctx, msg)
		must(t, err)
		note(kind, conn, msg.Subject)
	}

	header, outcome := &pb.Header{Tenant: tenant, TicketId: id}, &pb.Outcome{Tenant: tenant, TicketId: id}
	publish("dead letter", s.ops.Conn, &nats.Msg{
		Subject: bus.DeadSubjects + tenant, Data: encoded(s.ingest.Signer.Marshal(&pb.Accepted{Header: header})),
	})
	publish("JSON outcome", account, &nats.Msg{Subject: bus.Outcomes(tenant), Data: encoded(pb.JSON(outcome))})
	publish("protobuf outcome", account, &nats.Msg{
		Subject: bus.Outcomes(tenant), Header: nats.Header{"Content-Type": {"application/protobuf"}}, Data: encoded(proto.Marshal(outcome)),
	})
	publish("reply", account, &nats.Msg{
		Subject: bus.Outbox.Subject("http", id), Data: encoded(s.ingest.Signer.Marshal(&pb.Parcel{TicketId: id, Outcome: outcome})),
	})
	// Each ticket has an intent of its own here, and is not the first of that intent's samples.
	samples := &pb.Samples{}
	must(t, s.samples.Update(ctx, tenant, "intent of "+id, samples, func() (bool, error) {
		samples.Requests = []*pb.Request{{Header: &pb.Header{TicketId: "an earlier ticket"}}, {Header: header}}
		return true, nil
	}))
	note("sample", s.ops.Conn, bus.Samples.Subjects()+">")
}

func describeCopy(tenant, id, kind string) string {
	return fmt.Sprintf("%s's %s: %s", tenant, id, kind)
}

// wantLeft checks that just these tickets are left, in each service and as copies on the bus.
func (s *site) wantLeft(t *testing.T, byTenant map[string][]string) {
	t.Helper()
	want := map[string]bool{}
	for tenant, ids := range byTenant {
		for _, id := range ids {
			for _, kind := range copyKinds {
				want[describeCopy(tenant, id, kind)] = true
			}
		}
	}
	for description, at := range s.copies {
		stream, err := at.conn.Stream(t.Context(), at.stream)
		must(t, err)
		_, err = stream.GetMsg(t.Context(), at.sequence)
		isLeft := !errors.Is(err, jetstream.ErrMsgNotFound)
		if isLeft != want[description] {
			t.Errorf("%s: left is %t, want %t", description, isLeft, want[description])
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for service, tickets := range s.stored {
		if got := slices.Sorted(maps.Keys(tickets)); !slices.Equal(got, byTenant["acme"]) {
			t.Errorf("the %s service has %q, want %q", service, got, byTenant["acme"])
		}
	}
}

// eraseAna does what the command does: it selects her tickets in acme, and erases them.
func (s *site) eraseAna(t *testing.T) (open []string, err error) {
	t.Helper()
	selection, err := SelectCustomer(t.Context(), s.ops, "acme", Name{Email, "ana@example.com"}, nil)
	must(t, err)
	return Erase(t.Context(), s.Settings, s.ops, selection, "an operator")
}

func TestOnlyTheSelectedTicketsAreErased(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	// The ids of Bob's tickets lie between Ana's, and one begins like hers. Another tenant uses the same ids.
	for id, email := range map[string]string{
		"T-1": "ana@example.com", "T-10": "bob@example.com", "T-2": "bob@example.com", "T-3": "ana@example.com",
		"T-4": "ana@example.com", "T-5": "ana@example.com",
	} {
		s.addTicket(id, email, "")
		s.addCopies(t, "acme", id)
	}
	s.addCopies(t, "loja", "T-1")
	s.mu.Lock()
	s.underWay, s.inDoubt = "T-4", "T-5"
	s.mu.Unlock()

	open, err := s.eraseAna(t)
	must(t, err)
	if want := []string{"T-4", "T-5"}; !slices.Equal(open, want) {
		t.Errorf("the open tickets are %q, want %q", open, want)
	}
	s.wantLeft(t, map[string][]string{"acme": {"T-10", "T-2", "T-4", "T-5"}, "loja": {"T-1"}})
}

func TestARunThatIsBrokenOffCanBeRepeated(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addTicket("bob", "bob@example.com", "C-2")
	s.addCopies(t, "acme", "bob")
	// Ana's named tickets fill a batch. Only they lead to her anonymous ticket, whose id sorts after theirs.
	addAna := func() {
		for i := range ticketsPerBatch {
			s.addTicket(fmt.Sprint("ana-", i), "ana@example.com", "C-1")
		}
		s.addTicket("visitor", "", "C-1")
		s.addCopies(t, "acme", "ana-0")
		s.addCopies(t, "acme", "visitor")
	}
	const batchesInARun = 2 * 4 // two each to ask the executor, and to erase in ingest, the executor and the log
	for batches := range batchesInARun {
		addAna()
		s.failAfter(batches)
		if _, err := s.eraseAna(t); err == nil || !strings.Contains(err.Error(), errServiceDown.Error()) {
			t.Fatalf("a failure after %d batches gave the error %v", batches, err)
		}
		s.failAfter(-1)
		_, err := s.eraseAna(t)
		must(t, err)
		s.wantLeft(t, map[string][]string{"acme": {"bob"}})
		if t.Failed() {
			t.Fatalf("that was after a run that failed after %d batches", batches)
		}
	}
}

func TestARunThatFailsOnTheBusLeavesTheLog(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.addTicket("T-1", "ana@example.com", "")
	s.addCopies(t, "acme", "T-1")
	stream, err := s.accounts["acme"].Stream(t.Context(), bus.OutcomeStream("acme"))
	must(t, err)
	config := stream.CachedInfo().Config
	config.DenyDelete = true
	_, err = s.accounts["acme"].UpdateStream(t.Context(), config)
	must(t, err)

	if _, err := s.eraseAna(t); err == nil || !strings.Contains(err.Error(), config.Name) {
		t.Errorf("got the error %v, want one that names the stream", err)
	}
	again, err := SelectCustomer(t.Context(), s.ops, "acme", Name{Email, "ana@example.com"}, nil)
	must(t, err)
	if !slices.Equal(again.Tickets, []string{"T-1"}) {
		t.Errorf("a second run would erase %q, want the ticket whose copies are left", again.Tickets)
	}
}
