package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/submit"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/halt"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func (a *app) runCommand() *cobra.Command {
	var in input
	var tenant string
	var patience time.Duration
	cmd := &cobra.Command{
		Use:   "run FILE --tenant NAME",
		Short: "Send a file of tickets and print each one's latest outcome, in input order",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			c, t, err := a.loadTenant(tenant)
			if err != nil {
				return err
			}
			rows, err := in.read(args[0])
			if err != nil || len(rows) == 0 {
				return err
			}
			return withParty(cmd.Context(), c.Settings, seal.Ops, ticketServices(c.Settings), func(ops *bus.Client) error {
				if state, err := halt.Read(cmd.Context(), ops, t.Name); err == nil && state.Halted {
					notify("Interlock is halted. Tickets wait on the bus until `interlock resume`.")
				}
				return cmp.Or(a.send(cmd.Context(), c, t.Name, rows, patience), settle(cmd.Context(), ops))
			})
		},
	}
	in.addFlags(cmd, "")
	cmd.Flags().StringVar(&tenant, "tenant", "", "the tenant that the tickets belong to; needed if there are several")
	cmd.Flags().DurationVar(&patience, "timeout", 5*time.Minute, "how long to wait for the next outcome")
	return cmd
}

func (a *app) loadTenant(name string) (*compiled.Folder, *compiled.Tenant, error) {
	c, err := compiler.Load(a.dir)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range c.Tenants {
		if t.Name == name || name == "" && len(c.Tenants) == 1 {
			return c, t, nil
		}
	}
	if name == "" {
		return nil, nil, fmt.Errorf("choose a tenant with --tenant: %s", yamlfile.Choices(c.Tenants))
	}
	return nil, nil, fmt.Errorf("unknown tenant %q; this folder has %s", name, yamlfile.Choices(c.Tenants))
}

// settle gives the queues and the audit log a moment to catch up, so that the next command sees what this one did.
func settle(ctx context.Context, p *bus.Client, queues ...bus.Queue) error {
	waiting, cancel := context.WithTimeout(ctx, limit.BusTimeout)
	defer cancel()
	if p.Await(waiting, queues...) != nil && ctx.Err() == nil {
		notify("The audit log is behind; see `interlock status`.")
	}
	return ctx.Err()
}

func (a *app) send(ctx context.Context, c *compiled.Folder, tenant string, rows []ticketfile.Row, patience time.Duration) error {
	conn, err := bus.Connect(c.BusOptions(), tenant)
	if err != nil {
		return err
	}
	defer conn.Close()
	messages, err := encode(rows)
	if err != nil {
		return err
	}
	bar, start, done, counts := progress(len(rows)), time.Now(), 0, map[string]int{}
	err = submit.All(ctx, conn, tenant, messages, patience, func(o *pb.Outcome) error {
		if row := rows[done]; row.Err != nil {
			o.TicketId, o.Detail = row.ID, outcome.Stopf(outcome.Malformed, "%s", rowProblem(row)).Outcome(o.Status).Detail
		}
		done++
		counts[o.Status]++
		return cmp.Or(a.print(o, "%s", describeOutcome(o)), bar.Add(1))
	})
	if err != nil {
		return fmt.Errorf("after %d of %d outcomes: %w; running the file again repeats no effect", done, len(rows), err)
	}
	var summary []string
	for status, n := range yamlfile.Sorted(counts) {
		summary = append(summary, fmt.Sprintf("%d %s", n, status))
	}
	elapsed := time.Since(start).Seconds()
	notify("%s, in %.1f s (%.0f tickets a second).", strings.Join(summary, ", "), elapsed, float64(done)/elapsed)
	return nil
}

// encode returns a message for each row. A row without an id gets one from its content,
// so that running a file twice does nothing twice.
func encode(rows []ticketfile.Row) ([][]byte, error) {
	messages := make([][]byte, len(rows))
	copies := map[[sha256.Size]byte]int{}
	for i, row := range rows {
		if row.Err != nil {
			messages[i] = fmt.Appendf(nil, `"row %d could not be read"`, row.Number) // so that its rejection is audited too
			continue
		}
		r := row.Requester
		t := &pb.Ticket{
			Id: row.ID, ConversationId: row.ConversationID, Language: row.Language, Headers: row.Headers, FromAgent: row.FromAgent, HandBack: row.HandBack,
			Subject: justOver(row.Subject, limit.SubjectBytes), Body: justOver(row.Body, limit.BodyBytes),
			Requester: &pb.Requester{Id: r.ID, Email: r.Email, Phone: r.Phone, Verified: r.Verified},
		}
		if joined := row.WholeBody().Joined(); len(joined) > limit.BodyBytes { // the two parts share one limit
			t.Body = justOver(joined, limit.BodyBytes)
		} else {
			t.HtmlPart = strings.ToValidUTF8(row.HTMLPart, "\uFFFD")
		}
		if !row.CreatedAt.IsZero() {
			t.CreatedAt = timestamppb.New(row.CreatedAt)
		}
		if t.Id == "" {
			sum := sha256.Sum256(fmt.Appendf(nil, "%+q %+q %+q %+q %d", row.ConversationID, row.Subject, row.WholeBody().Joined(), r, row.CreatedAt.Unix()))
			copies[sum]++
			t.Id = fmt.Sprintf("row-%x-%d", sum[:8], copies[sum])
		}
		var err error
		if messages[i], err = pb.JSON(t); err != nil {
			return nil, fmt.Errorf("%s: %w", row.Where, err)
		}
	}
	return messages, nil
}

// justOver stands in for a text that is too long with one that the bus can carry and ingest will refuse.
func justOver(text string, maxBytes int) string {
	if len(text) > maxBytes {
		return strings.Repeat(".", maxBytes+1)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
