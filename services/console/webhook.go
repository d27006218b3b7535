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

// announcementSources returns each tenant's queue of announcements, for the stage runner. An announcement says that a plan
// waits for approval, and is posted to console.webhook until that succeeds or the approval expires.
func (c *console) announcementSources(ctx context.Context) ([]stage.Source, error) {
	if c.config.Console.Webhook == nil {
		return nil, nil
	}
	signer, err := c.webhookSigner()
	if err != nil {
		return nil, err
	}
	prepare := func(msg jetstream.Msg, meta *jetstream.MsgMetadata) stage.Task {
		return stage.Task{Do: func(ctx context.Context) error { return c.announce(ctx, signer, msg, meta) }}
	}
	var sources []stage.Source
	for tenant := range c.config.Tenants {
		consumer, err := c.host.Consumer(ctx, bus.Announce.Stream(), tenant)
		if err != nil {
			return nil, fmt.Errorf("opening %s's queue of announcements: %w", tenant, err)
		}
		sources = append(sources, stage.Source{Queue: string(bus.Announce), Tenant: tenant, Consumer: consumer, Prepare: prepare})
	}
	return sources, nil
}

func (c *console) webhookSigner() (*webhooks.Webhook, error) {
	secret, err := c.config.Console.Webhook.Secret.Resolve(c.config.Dir)
	if err != nil {
		return nil, fmt.Errorf("reading console.webhook.secret: %w", err)
	}
	signer, err := webhooks.NewWebhook(secret)
	tooShort := len(strings.TrimPrefix(secret, "whsec_")) < base64.StdEncoding.EncodedLen(limit.WebhookKeyBytes)
	if err != nil || tooShort {
		return nil, fmt.Errorf("console.webhook.secret must hold whsec_ and then at least %d bytes in base64", limit.WebhookKeyBytes)
	}
	return signer, nil
}

func (c *console) announce(ctx context.Context, signer *webhooks.Webhook, msg jetstream.Msg, meta *jetstream.MsgMetadata) error {
	verified, err := seal.Unmarshal[*pb.Announcement](c.host.Keys, msg.Data())
	announcement := verified.Message()
	if err != nil || time.Now().After(announcement.ExpiresAt.AsTime()) {
		slog.Warn("dropped an announcement that is forged or has expired", "approval", announcement.GetApprovalId(), "error", err)
		return nil
	}
	retryAfter := min(time.Duration(meta.NumDelivered-1)*limit.WebhookBackoffStep, limit.LongestRetryAfter)
	body, err := c.webhookBody(announcement, meta.Timestamp)
	if err != nil {
		return undeliveredError{error: err, retryAfter: retryAfter}
	}
	if err := c.postWebhook(ctx, signer, "approval_"+announcement.ApprovalId, body); err != nil {
		return undeliveredError{error: err, retryAfter: retryAfter}
	}
	return nil
}

func (c *console) webhookBody(announcement *pb.Announcement, at time.Time) ([]byte, error) {
	tenant := announcement.Header.GetTenant()
	return json.Marshal(map[string]any{
		"type":      "approval.requested",
		"timestamp": at.UTC(),
		"data": map[string]any{
			"id":         announcement.ApprovalId,
			"tenant":     tenant,
			"skill":      announcement.Header.GetSkill(),
			"tools":      announcement.Tools,
			"expires_at": announcement.ExpiresAt.AsTime(),
			"url":        c.base.JoinPath("t", tenant, "approvals", announcement.ApprovalId).String(),
		},
	})
}

func (c *console) postWebhook(ctx context.Context, signer *webhooks.Webhook, id string, body []byte) error {
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return fmt.Errorf("signing the webhook: %w", err)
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

// An undeliveredError has the stage runner wait before the next attempt, so that a receiver which stays down is called less often.
type undeliveredError struct {
	error
	retryAfter time.Duration
}

func (e undeliveredError) RetryAfter() time.Duration { return e.retryAfter }
