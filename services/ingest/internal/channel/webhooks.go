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

// webhooks is the protocol of the channel named "http": the public contract over HTTP, signed both ways as
// Standard Webhooks. docs/openapi.yaml describes it.
type webhooks struct {
	*endpoint
	url  string
	keys []*standard.Webhook
}

func openWebhooks(ep *endpoint, config compiled.Channel, secrets []string) (protocol, error) {
	w := &webhooks{endpoint: ep, url: config.URL}
	for i, encoded := range secrets {
		raw, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(encoded, "whsec_"))
		if err != nil || len(raw) < limit.WebhookKeyBytes {
			return nil, fmt.Errorf("the secret %s must be at least %d bytes in base64; make one with `openssl rand -base64 32`",
				config.Secrets[i], limit.WebhookKeyBytes)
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
	ticket, stop := intake.Parse(body, false) // always JSON, as Content-Type is not signed
	if stop != nil {
		return refuseInvalid(stop)
	}
	return w.submit(ctx, ticket, header.Get("traceparent"))
}

// deliver is safe to repeat because each try has the same webhook id, by which the receiver drops a repeat.
func (w *webhooks) deliver(ctx context.Context, item *pb.Parcel) error {
	if item.Outcome == nil {
		return w.post(ctx, item, "conversation.returned", map[string]string{
			"tenant":          item.Tenant,
			"ticket_id":       item.TicketId,
			"conversation_id": item.ConversationId,
			"reason":          item.Reason,
			"detail":          outcome.Reason(item.Reason).Sentence(),
		})
	}
	o, err := w.outcomeToDeliver(ctx, item, false)
	if err != nil {
		return err
	}
	data, err := pb.JSON(o)
	if err != nil {
		return fmt.Errorf("encoding an outcome: %w", err)
	}
	done, err := w.beginReply(item)
	if err != nil {
		return err
	}
	defer done()
	return w.post(ctx, item, "ticket.outcome", json.RawMessage(data))
}

// post sends one webhook. It signs with every key, so that the receiver may change keys at any time.
func (w *webhooks) post(ctx context.Context, item *pb.Parcel, kind string, data any) error {
	body, err := json.Marshal(map[string]any{"type": kind, "timestamp": item.At.AsTime(), "data": data})
	if err != nil {
		return fmt.Errorf("encoding a webhook: %w", err)
	}
	id := "msg_" + item.Id
	now := time.Now()
	signatures := make([]string, len(w.keys))
	for i, key := range w.keys {
		signatures[i], err = key.Sign(id, now, body)
		if err != nil {
			return fmt.Errorf("signing a webhook: %w", err)
		}
	}
	header := http.Header{
		standard.HeaderWebhookID:        {id},
		standard.HeaderWebhookTimestamp: {strconv.FormatInt(now.Unix(), 10)},
		standard.HeaderWebhookSignature: {strings.Join(signatures, " ")},
	}
	if _, err := helpdesk.Post(ctx, w.url, header, body); err != nil {
		return fmt.Errorf("posting a webhook: %w", err)
	}
	return nil
}
