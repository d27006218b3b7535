package console

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/interlock/interlock/internal/base/httpclient"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/stage"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// announcements returns the queues of word about new approvals. Each is tried until its approval expires.
func (c *console) announcements(ctx context.Context) (sources []stage.Source, err error) {
	if c.config.Console.Webhook == nil {
		return nil, nil
	}
	secret, err := c.config.Console.Webhook.Secret.Resolve(c.config.Dir)
	if err != nil {
		return nil, err
	}
	signer, err := webhooks.NewWebhook(secret)
	if err != nil || len(strings.TrimPrefix(secret, "whsec_")) < base64.StdEncoding.EncodedLen(limit.WebhookKeyBytes) {
		return nil, fmt.Errorf("console.webhook.secret must hold whsec_ and then at least %d bytes in base64", limit.WebhookKeyBytes)
	}
	for tenant := range c.config.Tenants {
		consumer, err := c.host.Consumer(ctx, bus.Announce.Stream(), tenant)
		if err != nil {
			return nil, err
		}
		prepare := func(msg jetstream.Msg, meta *jetstream.MsgMetadata) stage.Task {
			return stage.Task{Do: func(ctx context.Context) error { return c.announce(ctx, signer, msg, meta) }}
		}
		sources = append(sources, stage.Source{Queue: string(bus.Announce), Tenant: tenant, Consumer: consumer, Prepare: prepare})
	}
	return sources, nil
}

func (c *console) announce(ctx context.Context, signer *webhooks.Webhook, msg jetstream.Msg, meta *jetstream.MsgMetadata) error {
	verified, err := seal.Unmarshal[*pb.Announcement](c.host.Keys, msg.Data())
	a := verified.Message()
	if err != nil || time.Now().After(a.ExpiresAt.AsTime()) {
		slog.Warn("dropped an announcement that is forged or has expired", "approval", a.GetApprovalId(), "error", err)
		return nil
	}
	body, err := json.Marshal(map[string]any{"type": "approval.requested", "timestamp": meta.Timestamp.UTC(), "data": map[string]any{
		"id": a.ApprovalId, "tenant": a.Header.GetTenant(), "skill": a.Header.GetSkill(), "tools": a.Tools, "expires_at": a.ExpiresAt.AsTime(),
		"url": c.base.JoinPath("t", a.Header.GetTenant(), "approvals", a.ApprovalId).String(),
	}})
	if err == nil {
		err = c.post(ctx, signer, "approval_"+a.ApprovalId, body)
	}
	if err != nil {
		return undelivered{err, min(time.Duration(meta.NumDelivered-1)*limit.WebhookRest, limit.RetryAfter)}
	}
	return nil
}

func (c *console) post(ctx context.Context, signer *webhooks.Webhook, id string, body []byte) error {
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.Console.Webhook.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	response, err := c.outbound.Do(request)
	if err != nil {
		return fmt.Errorf("calling the webhook: %w", httpclient.WithoutURL(err)) // some receivers treat their URL as a secret
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusGone {
		slog.Warn("the webhook is gone; remove console.webhook", "id", id)
	} else if response.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answered with status %d", response.StatusCode)
	}
	return nil
}

// undelivered has the stage runner spare a receiver that stays down.
type undelivered struct {
	error
	rest time.Duration
}

func (u undelivered) RetryAfter() time.Duration { return u.rest }
