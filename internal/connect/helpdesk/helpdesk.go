// Package helpdesk speaks the protocols of helpdesk products, and decides nothing.
//
// Each product is one file that adds itself to Kinds. Order, retries, the halt and
// sending a reply only once are the same for all, and are ingest's.
package helpdesk

import (
	"context"
	"errors"
	"net/http"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Kinds opens each helpdesk, by its name under `channels`.
var Kinds = map[string]func(Settings) Desk{}

// Settings are a tenant's, with the secrets resolved.
type Settings struct {
	URL     string
	Account uint64
	Token   string
	Secrets []string
	// IdentitySecrets verify the tokens with which the shop says who a visitor is.
	IdentitySecrets []string
	// TrustSignIn takes the helpdesk's own word for who a visitor is.
	TrustSignIn bool
}

// A Desk is one account in a helpdesk. It shows the texts that it is given as they are, and its calls fail as Post does.
type Desk interface {
	// Read verifies a webhook and says what it reports. An Event without a conversation is of no interest.
	Read(header http.Header, body []byte) (Event, error)
	Reply(ctx context.Context, conversation, text string) error
	// Note writes to staff alone, and returns the new message's position.
	Note(ctx context.Context, conversation, text string) (position uint64, err error)
	// HandOff puts a conversation in the people's queue, and Assign gives it to a team. Both are safe to repeat.
	HandOff(ctx context.Context, conversation string) error
	Assign(ctx context.Context, conversation string, team uint64) error
}

// ErrUnsigned is the error for a request that the helpdesk can't be shown to have sent just now.
var ErrUnsigned = errors.New("the signature is missing, wrong or too old")

// An Author is who wrote a message.
type Author int

// Only a customer's message is answered, and only an agent's takes the conversation.
const (
	// Nobody stands for bots, Interlock among them, for private notes and for changes of status.
	Nobody Author = iota
	Customer
	Agent
)

// An Event is something that happened in a conversation.
type Event struct {
	Conversation string
	// Position is the id of the conversation's latest message. A later one has a greater id.
	Position uint64
	// WithPeople is set if the helpdesk didn't have the conversation in the bot's care.
	WithPeople bool
	Author     Author
	// Ticket has the text and the requester of a customer's or an agent's message, and no ids.
	Ticket *pb.Ticket
	Proof  Proof
}

// A Proof says how far the requester of a customer's message can be trusted.
type Proof struct {
	// Transferable means that the requester is verified only by the helpdesk's sign-in, which outlasts a merge into another's contact.
	Transferable bool
	// Session is the helpdesk's id for a verified requester's session, if it gives one.
	Session string
	// Refusal says why a token verified nobody. It is safe to log.
	Refusal error
}
