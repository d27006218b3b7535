package channel

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/connect/helpdesk"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// webhooks is the public contract over HTTP, signed both ways as Standard Webhooks. docs/openapi.yaml describes it.
type webhooks struct {
	*link
	url  string
	keys []*standard.Webhook
}

func openWebhooks(l *link, settings compiled.Channel, secrets []string) (protocol, error) {
	w := &webhooks{link: l, url: settings.URL}
	for i, secret := range secrets {
		raw, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		if err != nil || len(raw) < limit.WebhookKeyBytes {
			return nil, fmt.Errorf("the secret %s must be at least %d bytes in base64; make one with `openssl rand -base64 32`", settings.Secrets[i], limit.WebhookKeyBytes)
		}
		key, err := standard.NewWebhookRaw(raw)
		if err != nil {
			return nil, err
		}
		w.keys = append(w.keys, key)
	}
	return w, nil
}

func (w *webhooks) receive(ctx context.Context, header http.Header, body []byte) error {
	if !slices.ContainsFunc(w.keys, func(key *standard.Webhook) bool { return key.Verify(body, header) == nil }) {
		return errUnsigned
	}
	t, stop := intake.Parse(body, false) // always JSON, as Content-Type is not signed
	if stop != nil {
		return invalid(stop)
	}
	return w.admit(ctx, t, header.Get("traceparent"))
}

func (w *webhooks) deliver(ctx context.Context, p *pb.Parcel) error {
	if p.Outcome == nil {
		return w.send(ctx, p, "conversation.returned", map[string]string{
			"tenant": p.Tenant, "ticket_id": p.TicketId, "conversation_id": p.ConversationId,
			"reason": p.Reason, "detail": outcome.Reason(p.Reason).Sentence(),
		})
	}
	o, err := w.mannered(ctx, p, false)
	if err != nil {
		return err
	}
	data, err := pb.JSON(o)
	if err != nil {
		return err
	}
	leave, err := w.enter(p)
	if err != nil {
		return err
	}
	defer leave()
	return w.send(ctx, p, "ticket.outcome", json.RawMessage(data))
}

// send signs with every key, so that the receiver may change over at any time.
func (w *webhooks) send(ctx context.Context, p *pb.Parcel, kind string, data any) error {
	body, err := json.Marshal(map[string]any{"type": kind, "timestamp": p.At.AsTime(), "data": data})
	if err != nil {
		return err
	}
	id, now, signatures := "msg_"+p.Id, time.Now(), make([]string, len(w.keys))
	for i, key := range w.keys {
		if signatures[i], err = key.Sign(id, now, body); err != nil {
			return err
		}
	}
	_, err = helpdesk.Post(ctx, w.url, http.Header{
		standard.HeaderWebhookID:        {id},
		standard.HeaderWebhookTimestamp: {strconv.FormatInt(now.Unix(), 10)},
		standard.HeaderWebhookSignature: {strings.Join(signatures, " ")},
	}, body)
	return err
}
