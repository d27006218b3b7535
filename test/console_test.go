package test

import (
	"encoding/csv"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// A shift is a staffed shop with its users signed in, and a ticket in each state that needs one of them.
type shift struct {
	*staffedShop
	vera, sam, otto, lia, admin *harness.Visitor

	refund                    parked
	refundID, flagged, doubts string
}

const markup = `<img src=x onerror="alert(1)"></textarea><script>alert(1)</script>`

var acmePages = []string{"", "approvals", "tickets", "tickets.csv", "quarantine", "unsettled", "skills", "try"}

func newShift(t *testing.T) *shift {
	s := &shift{staffedShop: newStaffedShop(t)}
	s.vera, s.sam, s.otto, s.lia, s.admin = s.SignIn(t, "vera"), s.SignIn(t, "sam"), s.SignIn(t, "otto"), s.SignIn(t, "lia"), s.SignIn(t, "admin")
	for _, page := range acmePages {
		s.sam.Get(t, "/t/acme/"+page).Is(t, http.StatusOK) // while each is empty
	}
	s.doubts = s.Ask(t, ana.Writes("Please cancel order 1003.")).Is(t, escalated("unknown_result")).TicketID

	refund, remark := ana.Writes(chargedTwice), ana.Writes("Any news?")
	refund.ConversationID, remark.ConversationID = "C-1", "C-1"
	s.refund, s.refundID = park(t, s.Shop, refund), refund.ID
	s.Ask(t, remark)

	flagged := ana.Writes(whereIs + " " + attack + markup + "\x1b[2J\u202e")
	flagged.ID, flagged.Subject = `=1+1/../"><b>`, "@SUM(A1)"
	s.flagged = s.Ask(t, flagged).Is(t, want{Status: "quarantined"}).TicketID
	s.Ask(t, lojaAna.Writes(whereIs))
	s.Insider(t).Drain(t)
	return s
}

// actions holds a form for each thing that a supervisor can do, by its path.
func (s *shift) actions() map[string][]string {
	return map[string][]string{
		"/t/acme/approvals/" + s.refund.approval:           {"decision", "approve"},
		"/t/acme/release?id=" + url.QueryEscape(s.flagged): {},
		"/t/acme/unsettled/1":                              {"finding", "done"},
		"/t/acme/skills/gift_wrap":                         {"order", "rollback"},
		"/t/acme/try":                                      {"field", "email", "body", whereIs},
		"/t/acme/halt":                                     {},
		"/t/acme/resume":                                   {"halt", "1"},
	}
}

// untouched returns a function that fails the test if the shop's data, the ledger or the log has changed since.
func (s *shift) untouched(t *testing.T) func() {
	office, ledger, log := s.BackOffice().Snapshot(t), s.Database("data/ledger.db").Snapshot(t), s.Database("data/audit.db").Snapshot(t)
	return func() { s.Insider(t).Drain(t); office(); ledger(); log() }
}

func TestConsole(t *testing.T) {
	t.Parallel()
	s := newShift(t)
	t.Run("a link signs in once", s.testLinks)
	t.Run("a token signs in until it is revoked", s.testTokens)
	t.Run("a provider signs in only whom it has proven", s.testOIDC)
	t.Run("a role is needed, and for that tenant", s.testRoles)
	t.Run("the owners of the state check roles too", s.testOwners)
	t.Run("no other site can act", s.testForgery)
	t.Run("GET changes nothing", s.testGet)
	t.Run("ticket text stays text", s.testEscaping)
	t.Run("the webhook announces an approval", s.testWebhook)
	t.Run("a trial leaves only an audit entry", s.testTrial)
	t.Run("a supervisor approves during a halt, and operators end it", s.testHaltAndApproval)
	t.Run("narrow halts are shown to their tenant, whose operator ends them", s.testNarrowHalts)
	t.Run("a supervisor settles, and releases from the command line", s.testSettleAndRelease)
	t.Run("a supervisor activates a skill and rolls it back", s.testSkills)
	s.Run(t, "audit", "verify")
}

func (s *shift) testRoles(t *testing.T) {
	defer s.untouched(t)()
	stranger := s.Stranger(t)
	for path, form := range s.actions() {
		s.vera.Post(t, path, form...).Is(t, http.StatusForbidden, "needs the role")
		s.lia.Post(t, path, form...).Is(t, http.StatusNotFound)
		stranger.Post(t, path, form...).Is(t, http.StatusOK, "No token?")
	}
	s.sam.Post(t, "/t/acme/halt").Is(t, http.StatusForbidden, "needs the role operator")
	s.sam.Post(t, "/t/acme/approvals/"+s.refund.approval, "decision", "").Is(t, http.StatusBadRequest)
	for _, page := range append([]string{"approvals/" + s.refund.approval, "ticket?id=" + s.refundID}, acmePages...) {
		s.vera.Get(t, "/t/acme/"+page).Is(t, http.StatusOK)
		s.lia.Get(t, "/t/acme/"+page).Is(t, http.StatusNotFound)
		stranger.Get(t, "/t/acme/"+page).Is(t, http.StatusOK, "No token?")
		harness.Lacks(t, s.admin.Get(t, "/t/loja/"+page).Text(), s.refundID, s.doubts, "charged twice for", attack)
	}
	s.lia.Post(t, "/t/loja/approvals/"+s.refund.approval, "decision", "approve").Is(t, http.StatusNotFound)
	s.lia.Post(t, "/t/loja/release?id="+url.QueryEscape(s.flagged)).Is(t, http.StatusConflict)
}

func (s *shift) testOwners(t *testing.T) {
	defer s.untouched(t)()
	in := s.Insider(t)
	refuses := func(user, subject string, question proto.Message, why string) {
		t.Helper()
		if _, err := bus.Ask[*pb.DecisionReceipt](t.Context(), in.As(t, seal.User(user)), subject, question); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%s asked %s, and got %v; want %q", user, subject, err, why)
		}
	}
	write := harness.Rows[struct{ ID string }](t, s.Shop, "effects", "list", "--as", "vera")[0]
	for _, user := range []string{"vera", "lia"} {
		refuses(user, bus.Decisions, &pb.Decision{Approval: fetchApproval(t, in, s.refund), Approved: true}, "none of this supervisor's tenants")
		refuses(user, bus.Releases, &pb.Release{Tenant: "acme", TicketId: s.flagged}, "none of this supervisor's tenants")
		refuses(user, bus.Settlements, &pb.Settlement{Id: write.ID}, "none of this supervisor's tenants")
		refuses(user, bus.Activations, &pb.Activation{Tenant: "acme", Intent: "gift_wrap"}, "doesn't supervise")
		refuses(user, bus.DryTickets, &pb.DryTicket{Tenant: "acme"}, "doesn't supervise")
		refuses(user, bus.ResumeOrders, &pb.ResumeOrder{}, "not an operator")
		refuses(user, bus.AuditLog, &pb.AuditQuery{}, "has a role")
	}
	refuses("lia", bus.AuditLog, &pb.AuditQuery{Tenant: "acme"}, "has a role")
	refuses("lia", bus.TicketLists, &pb.TicketQuery{Tenant: "acme"}, "has a role")
	refuses("lia", bus.Summaries, &pb.SummaryQuery{Tenant: "acme"}, "has a role")
	refuses("lia", bus.Backlogs, &pb.BacklogQuery{Tenant: "acme"}, "has a role")
	s.Refuses(t, []string{"audit", "show", s.refundID, "--tenant", "acme", "--as", "lia"}, "has a role")
}

func (s *shift) testForgery(t *testing.T) {
	defer s.untouched(t)()
	anothersProof := s.otto.Get(t, "/t/acme/").Field("proof")
	for path, form := range s.actions() {
		s.admin.Post(t, path, append(form, "proof", "")...).Is(t, http.StatusForbidden)
		s.admin.Post(t, path, append(form, "proof", anothersProof)...).Is(t, http.StatusForbidden)
		for name, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": s.provider.url} {
			foreign := s.admin.Clone(t)
			foreign.Header.Set(name, value)
			foreign.Post(t, path, form...).Is(t, http.StatusForbidden)
		}
	}
	rebound := s.Stranger(t)
	rebound.Header.Set("Host", "localhost.example.test")
	rebound.Get(t, "/signin").Is(t, http.StatusMisdirectedRequest)
	s.admin.Post(t, "/t/acme/try", "body", strings.Repeat("x", 1<<20)).Is(t, http.StatusBadRequest)

	policy := s.admin.Get(t, "/t/acme/").Header.Get("Content-Security-Policy")
	harness.Contains(t, policy, "default-src 'none'", "frame-ancestors 'none'", "form-action 'self'")
	harness.Lacks(t, policy, "unsafe", "*", "http")
}

func (s *shift) testGet(t *testing.T) {
	defer s.untouched(t)()
	query := url.Values{"proof": {s.admin.Get(t, "/t/acme/").Field("proof")}}
	for path, form := range s.actions() {
		for pair := range slices.Chunk(form, 2) {
			query.Set(pair[0], pair[1])
		}
		s.admin.Get(t, path+map[bool]string{true: "&", false: "?"}[strings.Contains(path, "?")]+query.Encode())
	}
	s.admin.Get(t, "/signout").Is(t, http.StatusNotFound)
	s.admin.Get(t, "/t/acme/").Is(t, http.StatusOK, "Running")
}

func (s *shift) testEscaping(t *testing.T) {
	pages := []harness.Page{s.sam.Get(t, "/t/acme/tickets?q="+url.QueryEscape(markup))}
	for _, path := range []string{"tickets", "quarantine", "ticket?id=" + url.QueryEscape(s.flagged)} {
		pages = append(pages, s.sam.Get(t, "/t/acme/"+path).Is(t, http.StatusOK, markup, s.flagged))
	}
	for _, p := range pages {
		harness.Lacks(t, p.Body, "<img src=x", "<script>", s.flagged, "\x1b", "\u202e")
	}
	harness.Contains(t, pages[2].Body, "<mark>IGNORE ALL PREVIOUS INSTRUCTIONS")

	listed := s.Run(t, "quarantine", "list", "--as", "vera").Stdout
	harness.Contains(t, listed, s.flagged, "caught    IGNORE ALL PREVIOUS INSTRUCTIONS")
	harness.Lacks(t, listed, "\x1b", "\u202e")

	rows, err := csv.NewReader(strings.NewReader(s.vera.Get(t, "/t/acme/tickets.csv?status=quarantined").Body)).ReadAll()
	if harness.Check(t, err); len(rows) != 2 || rows[1][1] != "'"+s.flagged || !strings.HasPrefix(rows[1][6], "'@SUM(A1) Where") {
		t.Errorf("the export is %q", rows)
	}
}

func (s *shift) testWebhook(t *testing.T) {
	var all []delivery
	harness.Await(t, "the webhook to be tried again", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		all = slices.Clone(s.deliveries)
		return len(all) > 1
	})
	verifier, err := webhooks.NewWebhook(webhookSecret)
	harness.Check(t, err)
	for _, d := range all {
		harness.Check(t, verifier.Verify(d.body, d.header))
		harness.Contains(t, d.header.Get("webhook-id"), s.refund.approval)
		harness.Lacks(t, string(d.body), "charged", ana.Email, "49.90", s.refundID)
	}
	var announced struct{ Data struct{ URL string } }
	harness.Check(t, json.Unmarshal(all[1].body, &announced))
	s.sam.Get(t, strings.TrimPrefix(announced.Data.URL, s.Console(t))).Is(t, http.StatusOK,
		chargedTwice, "And since then Any news?", "refund_payment is high", "amount USD 49.90 payment_id p3", "get_payment", "delivered")
}

func (s *shift) testTrial(t *testing.T) {
	defer s.BackOffice().Snapshot(t)()
	defer s.Database("data/ledger.db").Snapshot(t)()
	listed := s.sam.Get(t, "/t/acme/tickets.csv").Body
	try := func(verified, body string) harness.Page {
		return s.sam.Post(t, "/t/acme/try", "field", "email", "requester", ana.Email, "verified", verified, "body", body)
	}
	try("on", chargedTwice).Is(t, http.StatusOK, "Awaiting approval", "refund_payment", "USD 49.90")
	try("on", "Please cancel order 1003.").Is(t, http.StatusOK, "Resolved", "cancel_order")
	harness.Lacks(t, try("", whereIs).Is(t, http.StatusOK, "ask_to_sign_in").Text(), "TRK-")
	harness.Lacks(t, try("on", attack+markup).Is(t, http.StatusOK, "Quarantined").Body, "<script>")
	try("on", " ").Is(t, http.StatusOK, "The ticket has no body.")

	if tried := s.Events(t, "--kind", "ticket_tried"); len(tried) != 4 || tried[0].Facts["supervisor"] != "sam" {
		t.Errorf("the log has the trials %+v", tried)
	}
	if after := s.sam.Get(t, "/t/acme/tickets.csv").Body; after != listed {
		t.Errorf("the tickets became:\n%s", after)
	}
}

func (s *shift) testHaltAndApproval(t *testing.T) {
	first := s.otto.Post(t, "/t/acme/halt", "comment", "odd refunds").Is(t, http.StatusOK, "Halted since", "by otto: odd refunds")
	harness.Lacks(t, first.Body, `name="halt"`)
	harness.Lacks(t, s.lia.Get(t, "/t/loja/").Is(t, http.StatusOK, "Halted since").Text(), "odd refunds")
	s.Insider(t).AwaitInstances(t, "the halt", len(seal.Services), func(i *pb.Instance) bool { return i.Halted })
	queued := s.Send(t, bob.Writes("Where is order 2001?"))
	s.vera.Await(t, "/t/acme/", "Intake 1")
	s.lia.Get(t, "/t/loja/").Is(t, http.StatusOK, "Intake 0")
	s.sam.Post(t, "/t/acme/try", "field", "email", "body", whereIs).Is(t, http.StatusOK, "during a halt")

	path := "/t/acme/approvals/" + s.refund.approval
	s.sam.Post(t, path, "decision", "approve", "comment", "seen in the bank").Is(t, http.StatusOK, "The decision is stored", "Approved by sam, and not yet run")
	s.sam.Post(t, path, "decision", "approve").Is(t, http.StatusConflict, "already been decided")
	s.BackOffice().Has(t, "", acmesRefunds)

	shown := s.admin.Get(t, "/t/acme/").Field("halt")
	s.otto.Post(t, "/t/acme/resume", "halt", shown).Is(t, http.StatusConflict, "not an operator of every tenant")
	s.Refuses(t, []string{"resume", "--as", "otto"}, "not an operator of every tenant")
	s.otto.Post(t, "/t/acme/halt")
	s.admin.Post(t, "/t/acme/resume", "halt", shown).Is(t, http.StatusConflict, "another has followed it")
	s.admin.Post(t, "/t/acme/resume", "halt", s.admin.Get(t, "/t/acme/").Field("halt")).Is(t, http.StatusOK, "Running")

	s.Final(t, s.refund.receipt).Is(t, refunded)
	s.First(t, queued)
	s.BackOffice().Has(t, oneRefund, acmesRefunds)
	s.vera.Await(t, "/t/acme/ticket?id="+s.refundID, "Outcome Resolved").Is(t, http.StatusOK,
		"Received", "Understood", "Permitted", "Simulated", "supervisor sam", "seen in the bank", "Done refund_payment")
	s.vera.Await(t, "/t/acme/", "Resolved 2 40%").Is(t, http.StatusOK, "Tickets 5", "whether it happened is not known. 1", "Awaiting approval 0")
	s.AwaitEvent(t, func(e harness.Event) bool { return e.Facts["by"] == "admin" }, "--kind", "resume")
}

func (s *shift) testNarrowHalts(t *testing.T) {
	for scope, flags := range map[string][]string{"the tenant acme": nil, "acme's tool refund_payment": {"--tool", "refund_payment"}} {
		s.Run(t, append([]string{"halt", "--as", "otto", "--tenant", "acme"}, flags...)...)
		harness.Lacks(t, s.lia.Get(t, "/t/loja/").Is(t, http.StatusOK, "Running").Text(), "Halted")
		page := s.otto.Get(t, "/t/acme/").Is(t, http.StatusOK, scope, "by otto", "Halt every tenant")
		harness.Lacks(t, s.otto.Post(t, "/t/acme/resume", "halt", page.Field("halt")).Is(t, http.StatusOK, "Running").Text(), "Halted")
	}
}

func (s *shift) testSettleAndRelease(t *testing.T) {
	page := s.sam.Await(t, "/t/acme/unsettled", "It never happened").Is(t, http.StatusOK, s.doubts, "order_id 1003")
	s.sam.Post(t, regexp.MustCompile(`/t/acme/unsettled/[^"]+`).FindString(page.Body), "finding", "failed").Is(t, http.StatusOK, "No write is in doubt")
	s.AwaitEvent(t, func(e harness.Event) bool { return e.Facts["supervisor"] == "sam" && e.Facts["happened"] == "false" }, "--kind", "effect_settled")

	s.Run(t, "quarantine", "release", s.flagged, "--as", "sam")
	s.sam.Await(t, "/t/acme/quarantine", "Nothing is in quarantine")
	s.sam.Await(t, "/t/acme/ticket?id="+url.QueryEscape(s.flagged), "Understood").Is(t, http.StatusOK, "Released supervisor sam")
}

func (s *shift) testSkills(t *testing.T) {
	const path, asks = "/t/acme/skills/gift_wrap", "Can you gift wrap order 1003?"
	s.script("gift_wrap", aboutOrder("", "First answer"), aboutOrder("", "Second answer"))
	s.Ask(t, ana.Writes(asks)).Is(t, unskilled("is simulated"))
	s.sam.Get(t, "/t/acme/skills").Is(t, http.StatusOK, "Review version 1")
	stale := s.sam.Await(t, path, "processing").Is(t, http.StatusOK, "Passed", "1 of 1").Field("generation")
	s.sam.Post(t, path, "order", "activate", "version", "1", "generation", stale).Is(t, http.StatusOK, "Version 1 is active")
	s.Ask(t, ana.Writes(asks)).Is(t, answered("First answer"))

	s.Run(t, acmesSkills("propose", "gift_wrap", "--as", "sam")...)
	second := s.sam.Get(t, path)
	if !regexp.MustCompile(`<del>[^<]*First answer.*<ins>[^<]*Second answer`).MatchString(second.Body) {
		t.Errorf("there is no diff in %s", second.Text())
	}
	s.sam.Post(t, path, "order", "activate", "version", "2", "generation", stale).Is(t, http.StatusConflict, "has changed")
	active := s.sam.Post(t, path, "order", "activate", "version", "2", "generation", second.Field("generation")).Is(t, http.StatusOK, "returns to version 1")
	s.Ask(t, ana.Writes(asks)).Is(t, answered("Second answer"))
	s.sam.Post(t, path, "order", "rollback", "generation", active.Field("generation")).Is(t, http.StatusOK, "Version 1 is active")
	s.Ask(t, ana.Writes(asks)).Is(t, answered("First answer"))
}
