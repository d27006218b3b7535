package harness

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// These types spell out the public contract again, so that a change to the product's own breaks a test.

// A Ticket is what a ticket system publishes.
type Ticket struct {
	// Tenant chooses the login and the subject.
	Tenant         string            `json:"-"`
	ID             string            `json:"id"`
	ConversationID string            `json:"conversation_id,omitempty"`
	Requester      Requester         `json:"requester"`
	Subject        string            `json:"subject,omitempty"`
	Body           string            `json:"body"`
	CreatedAt      string            `json:"created_at,omitempty"`
	Language       string            `json:"language,omitempty"`
	FromAgent      bool              `json:"from_agent,omitempty"`
	HandBack       bool              `json:"hand_back,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
}

// A Requester is who a ticket claims to be from.
type Requester struct {
	ID       string `json:"id,omitempty"`
	Email    string `json:"email,omitempty"`
	Phone    string `json:"phone,omitempty"`
	Verified string `json:"verified,omitempty"`
}

// A Customer has an e-mail address that a tenant's ticket system has verified.
type Customer struct{ Tenant, Email string }

// Writes returns a ticket with a new id.
func (c Customer) Writes(body string) Ticket {
	return Ticket{Tenant: c.Tenant, ID: "T-" + rand.Text()[:10], Requester: Requester{Email: c.Email, Verified: "email"}, Body: body}
}

// An Outcome is what became of a ticket.
type Outcome struct {
	Tenant     string   `json:"tenant"`
	TicketID   string   `json:"ticket_id"`
	Seq        int      `json:"seq"`
	Final      bool     `json:"final"`
	Status     string   `json:"status"`
	Intent     string   `json:"intent"`
	Skill      string   `json:"skill"`
	Reason     string   `json:"reason"`
	Detail     string   `json:"detail"`
	Reply      string   `json:"reply"`
	Note       string   `json:"note"`
	Team       string   `json:"team"`
	Priority   string   `json:"priority"`
	ApprovalID string   `json:"approval_id"`
	Effects    []Effect `json:"effects"`
	Draft      *Outcome `json:"draft"`
}

// An Effect is one call of a tool that writes.
type Effect struct {
	Tool string         `json:"tool"`
	Risk string         `json:"risk"`
	Args map[string]any `json:"args"`
}

func (o Outcome) String() string {
	text, _ := json.Marshal(o) // it came from JSON
	return string(text)
}

// Want describes an outcome. Status and Effects are always compared, and the rest only if set.
type Want struct {
	Status, Reason, Intent, Team string
	// Reply, Detail and Note are phrases that those fields hold.
	Reply, Detail, Note string
	// Effects names every tool that wrote, in order and with spaces between.
	Effects string
}

// Is ends the test unless the outcome is as wanted.
func (o Outcome) Is(t testing.TB, want Want) Outcome {
	t.Helper()
	var tools []string
	for _, e := range o.Effects {
		tools = append(tools, e.Tool)
	}
	matches := func(got, want string) bool { return want == "" || got == want }
	if o.Status != want.Status || !slices.Equal(tools, strings.Fields(want.Effects)) ||
		!matches(o.Reason, want.Reason) || !matches(o.Intent, want.Intent) || !matches(o.Team, want.Team) ||
		!strings.Contains(o.Reply, want.Reply) || !strings.Contains(o.Detail, want.Detail) || !strings.Contains(o.Note, want.Note) {
		t.Fatalf("wrong outcome\n got %s\nwant %+v", o, want)
	}
	return o
}
