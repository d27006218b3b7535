// Package helpdesk speaks the protocols of helpdesk products, such as Chatwoot, and decides nothing.
//
// A helpdesk is where a tenant's customers and human agents talk. Interlock joins it as a bot: the helpdesk reports each
// message by a webhook, which a [Desk] turns into an [Event], and Interlock answers through the helpdesk's API. Ordering,
// retries, the halt and sending a reply only once are the same for every product, and are in services/ingest.
//
// # Adding a helpdesk
//
//  1. Add a file here, modelled on chatwoot.go, with a type that implements [Desk] and calls the product's API with [Post].
//     Only Post knows whether a failed request may have arrived, so give it a method if the product needs one other than POST.
//  2. Register the type in [Kinds] from that file's init function.
//
// Its name in Kinds is then a channel that a tenant can list under `channels`, and ingest serves its webhook. Only a product
// that needs more than [Settings] takes further changes: add the key to compiled.Channel, check it in package compiler, and
// pass it on where ingest calls Kinds. The compiler's checkHelpdesk demands an account number of every helpdesk, so it must
// exempt a product that has none.
package helpdesk

import (
	"context"
	"errors"
	"net/http"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Kinds holds each helpdesk's constructor, by its name under `channels`.
var Kinds = map[string]func(Settings) Desk{}

// Settings are a tenant's settings for one helpdesk, with the secrets resolved.
type Settings struct {
	URL     string
	Account uint64
	// Token authorises the bot's calls to the API.
	Token string
	// Secrets verify the webhook's signature. There are several while one replaces another.
	Secrets []string
	// IdentitySecrets verify the tokens with which the shop says who a visitor is.
	IdentitySecrets []string
	// TrustSignIn counts a visitor as verified if the helpdesk says that they signed in.
	TrustSignIn bool
}

// A Desk is one account in a helpdesk. It must escape the product's markup, so that a text is shown as it is given.
// A call to the API that fails returns a *Failure.
type Desk interface {
	// Read verifies a webhook and says what it reports. An Event without a conversation is to be ignored.
	Read(header http.Header, body []byte) (Event, error)
	// Reply writes to the customer.
	Reply(ctx context.Context, conversation, text string) error
	// Note writes to staff alone, and returns the new message's position.
	Note(ctx context.Context, conversation, text string) (position uint64, err error)
	// HandOver puts a conversation in the human agents' queue, and Assign gives it to a team. Both are safe to repeat.
	HandOver(ctx context.Context, conversation string) error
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
	// WithPeople is set if the helpdesk had the conversation with human agents, or closed, and not with the bot.
	WithPeople bool
	Author     Author
	// Ticket has the text and the requester of a customer's or an agent's message, and no ids.
	Ticket *pb.Ticket
	Proof  Proof
}

// A Proof says how far the requester of a customer's message can be trusted.
type Proof struct {
	// Transferable means that only the helpdesk's sign-in verifies the requester. That sign-in stays valid when the
	// visitor's contact is merged into another customer's, so it may come to name the wrong person.
	Transferable bool
	// Session is the helpdesk's id for a verified requester's session, if it gives one.
	Session string
	// Refusal says why a token verified nobody. It is safe to log.
	Refusal error
}
