package channel

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/outcome"
)

// A helpdeskBot is the protocol of every helpdesk: Interlock is a bot in it, beside the human agents.
// What differs between helpdesks is in desk. This file receives their webhooks.
type helpdeskBot struct {
	*endpoint
	desk    helpdesk.Desk
	records records.Store
	// teams maps a team's name in the policy to its id in the helpdesk.
	teams map[string]uint64
	// idPrefix keeps the helpdesk's ids apart from those of the tenant's other ticket systems.
	idPrefix string
}

func openHelpdeskBot(ctx context.Context, ep *endpoint, config compiled.Channel, secrets []string) (protocol, error) {
	token, err := config.Token.Resolve(ep.host.Config.Dir)
	if err != nil {
		return nil, err
	}
	identitySecrets, err := ep.resolveSecrets(config.IdentitySecrets)
	if err != nil {
		return nil, err
	}
	for i, key := range identitySecrets {
		if len(key) < limit.IdentityKeyBytes {
			return nil, fmt.Errorf("the secret %s must be at least %d bytes; make one with `openssl rand -hex 32`",
				config.IdentitySecrets[i], limit.IdentityKeyBytes)
		}
	}
	store, err := records.Open(ctx, ep.host.Client, bus.TicketRecords)
	if err != nil {
		return nil, err
	}
	desk := helpdesk.Kinds[ep.name](helpdesk.Settings{
		URL:             config.URL,
		Account:         config.Account,
		Token:           token,
		Secrets:         secrets,
		IdentitySecrets: identitySecrets,
		TrustSignIn:     config.TrustsSignIn(ep.host.Config.Format),
	})
	return &helpdeskBot{
		endpoint: ep,
		desk:     desk,
		records:  store.WithFallback(ep.fallback),
		teams:    config.Teams,
		idPrefix: fmt.Sprintf("%s-%d-", ep.name, config.Account),
	}, nil
}

func (b *helpdeskBot) receive(ctx context.Context, header http.Header, body []byte) error {
	e, err := b.desk.Read(header, body)
	if errors.Is(err, helpdesk.ErrUnsigned) {
		return errUnsigned
	}
	if err != nil {
		return refuseInvalid(outcome.Stopf(outcome.Malformed, "%v", err))
	}
	hasMessage := e.Author != helpdesk.Nobody
	if e.Conversation == "" || (!hasMessage && !e.WithPeople) {
		return nil
	}
	conversationID := b.idPrefix + e.Conversation
	c, err := b.custody(ctx, conversationID, func(c custody) bool { return c.observe(e) })
	if err != nil || !hasMessage {
		return err
	}
	return b.receiveMessage(ctx, conversationID, e, c)
}

// receiveMessage submits a customer's or an agent's message as a ticket, after acting on what it shows of who has the conversation.
func (b *helpdeskBot) receiveMessage(ctx context.Context, conversationID string, e helpdesk.Event, c custody) (err error) {
	t := e.Ticket
	t.Id = fmt.Sprint(b.idPrefix, e.Position)
	t.ConversationId = conversationID
	t.FromAgent = e.Author == helpdesk.Agent
	t.HandBack = c.handsBack(e)
	senderChanged := false
	if e.Author == helpdesk.Customer {
		senderChanged, err = b.checkSender(ctx, conversationID, e)
		if err != nil {
			return err
		}
	}
	switch {
	case (t.FromAgent || e.WithPeople) && e.Position < c.HandedBackAt:
		return nil // a late webhook, from before people handed the conversation back
	case t.FromAgent && !e.WithPeople:
		// The helpdesk still has the conversation as the bot's, and would keep it out of the agents' queue.
		err = b.returnToPeople(ctx, t.Id, conversationID, outcome.AgentReply, 0)
	case t.FromAgent:
		// Don't wait for ingest to read the ticket, since the intake may be slow or halted.
		err = b.conversations.Take(ctx, b.tenant.Name, conversationID)
	case e.WithPeople && b.tenant.Live:
		// The message is for people, so it is not submitted. In shadow mode it is, so that it gets its draft.
		return b.conversations.Take(ctx, b.tenant.Name, conversationID)
	case senderChanged && !t.HandBack && b.tenant.Live:
		// Stop the plans that wait. A "never mind" from a customer whose sign-in has ended would not stop them.
		err = b.returnToPeople(ctx, t.Id, conversationID, outcome.SenderChanged, 0)
	}
	if err != nil {
		return err
	}
	return b.submit(ctx, t, "")
}
