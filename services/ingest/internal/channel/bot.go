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

// A bot is Interlock's seat in a helpdesk, whichever that is. This file takes its webhooks.
type bot struct {
	*link
	desk    helpdesk.Desk
	records records.Store
	teams   map[string]uint64
	// prefix keeps the helpdesk's ids apart from those of the tenant's other ticket systems.
	prefix string
}

func openBot(ctx context.Context, l *link, settings compiled.Channel, secrets []string) (protocol, error) {
	token, err := settings.Token.Resolve(l.host.Config.Dir)
	if err != nil {
		return nil, err
	}
	identitySecrets, err := l.resolve(settings.IdentitySecrets)
	if err != nil {
		return nil, err
	}
	for i, key := range identitySecrets {
		if len(key) < limit.IdentityKeyBytes {
			return nil, fmt.Errorf("the secret %s must be at least %d bytes; make one with `openssl rand -hex 32`", settings.IdentitySecrets[i], limit.IdentityKeyBytes)
		}
	}
	records, err := records.Open(ctx, l.host.Client, bus.TicketRecords)
	desk := helpdesk.Kinds[l.name](helpdesk.Settings{
		URL: settings.URL, Account: settings.Account, Token: token, Secrets: secrets,
		IdentitySecrets: identitySecrets, TrustSignIn: settings.TrustsSignIn(l.host.Config.Format),
	})
	return &bot{l, desk, records.WithSalvage(l.salvage), settings.Teams, fmt.Sprintf("%s-%d-", l.name, settings.Account)}, err
}

func (b *bot) receive(ctx context.Context, header http.Header, body []byte) error {
	e, err := b.desk.Read(header, body)
	switch {
	case errors.Is(err, helpdesk.ErrUnsigned):
		return errUnsigned
	case err != nil:
		return invalid(outcome.Stopf(outcome.Malformed, "%v", err))
	case e.Conversation == "" || e.Author == helpdesk.Nobody && !e.WithPeople:
		return nil
	}
	id := b.prefix + e.Conversation
	c, err := b.custody(ctx, id, func(c custody) bool { return c.observe(e) })
	if err != nil || e.Author == helpdesk.Nobody {
		return err
	}
	t := e.Ticket
	t.Id, t.ConversationId, t.FromAgent, t.HandBack = fmt.Sprint(b.prefix, e.Position), id, e.Author == helpdesk.Agent, c.handsBack(e)
	senderChanged := false
	if e.Author == helpdesk.Customer {
		senderChanged, err = b.checkSender(ctx, id, e)
	}
	switch {
	case err != nil:
		return err
	case (t.FromAgent || e.WithPeople) && e.Position < c.HandedBackAt:
		return nil // a late webhook, from before people handed the conversation back
	case t.FromAgent && !e.WithPeople: // the helpdesk would go on keeping it out of the people's queue
		err = b.returnToPeople(ctx, t.Id, id, outcome.AgentReply, 0)
	case t.FromAgent: // at once, since the intake may be slow or halted
		err = b.conversations.Take(ctx, b.tenant.Name, id)
	case e.WithPeople && b.tenant.Live: // in shadow mode, each message still gets its draft
		return b.conversations.Take(ctx, b.tenant.Name, id)
	case senderChanged && !t.HandBack && b.tenant.Live: // or a "never mind" after a sign-in has ended would not stop the plan that waits
		err = b.returnToPeople(ctx, t.Id, id, outcome.SenderChanged, 0)
	}
	if err != nil {
		return err
	}
	return b.admit(ctx, t, "")
}
