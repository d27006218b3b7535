package planner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/llm"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/records"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
	"github.com/interlock/interlock/internal/ticket/event"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// busyRetries is how often a request is repeated for a server that is busy.
const busyRetries = 2

// askModel returns the model's answer. Each attempt obeys the halt and counts against the tenant's budget.
func (p *planner) askModel(ctx context.Context, held lease, messages []llm.Message, schema object) (string, error) {
	for retries := 0; ; retries++ {
		if p.host.Halt.Stops(held.tenant.Name) {
			return "", halt.ErrHalted
		}
		if err := p.spendRequest(ctx, held); err != nil {
			return "", err
		}
		answer, err := p.model.complete(ctx, messages, schema)
		busy, isBusy := errors.AsType[*busyError](err)
		if !isBusy || retries == busyRetries || busy.retryAfter > limit.LongestRetryAfter {
			return answer, err
		}
		select {
		case <-time.After(max(busy.retryAfter, limit.FirstBackoff<<retries)):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// spendRequest takes one request from the tenant's daily budget, and audits it, before it is sent.
func (p *planner) spendRequest(ctx context.Context, held lease) error {
	use := &pb.ModelUse{}
	err := p.host.Learned.UpdateModelUse(ctx, held.tenant.Name, use, func() (bool, error) {
		if err := addRequest(use, held.tenant.Learning.RequestsPerDay); err != nil {
			return false, err
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	header := &pb.Header{Tenant: held.tenant.Name, Skill: compiled.LearnedName(held.intent)}
	facts := event.Facts{"model": p.model.name(), "request": rand.Text()[:8]}
	return p.host.Record(ctx, header, event.Event{Kind: event.ModelAsked, Facts: facts})
}

// addRequest notes a request made now, unless the last 24 hours have had as many as the budget allows.
func addRequest(use *pb.ModelUse, perDay int) error {
	recent := slices.DeleteFunc(use.Requests, func(at *timestamppb.Timestamp) bool { return time.Since(at.AsTime()) > 24*time.Hour })
	if len(recent) >= perDay {
		return fmt.Errorf("the tenant's budget of %d requests a day to the model is spent", perDay)
	}
	if err := records.CheckFormat(use.Format, learned.Format); err != nil {
		return err
	}
	use.Format = learned.Format
	use.Requests = append(recent, timestamppb.Now())
	return nil
}
