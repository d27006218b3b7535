package audit

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// hourLayout is the start of timeLayout.
const hourLayout = "2006-01-02T15"

// A ticketCount is the number of tickets in one group. The fields by which a query doesn't group are empty.
type ticketCount struct {
	hour, status, reason string
	tickets              int64
}

// Summarise counts a tenant's tickets by status. If the query has a time, it also counts the tickets since then by hour,
// and the hand-overs among those by reason.
func (l *Log) Summarise(ctx context.Context, q *pb.SummaryQuery) (*pb.Summary, error) {
	summary := &pb.Summary{Totals: map[string]int64{}, HandOvers: map[string]int64{}}
	byStatus, err := l.countTickets(ctx, `SELECT '', status, '', sum(tickets) FROM tallies
		WHERE tickets > 0 AND tenant = $1 GROUP BY status`, q.Tenant)
	if err != nil {
		return nil, fmt.Errorf("counting tickets by status: %w", err)
	}
	for _, count := range byStatus {
		summary.Totals[count.status] = count.tickets
	}
	if q.Since == nil {
		return summary, nil
	}

	since := q.Since.AsTime().Format(hourLayout)
	byHour, err := l.countTickets(ctx, `SELECT hour, status, '', sum(tickets) FROM tallies
		WHERE tickets > 0 AND tenant = $1 AND hour >= $2 GROUP BY hour, status`, q.Tenant, since)
	if err != nil {
		return nil, fmt.Errorf("counting tickets by hour: %w", err)
	}
	for _, count := range byHour {
		hour, _ := time.Parse(hourLayout, count.hour) // the log wrote it
		summary.Hours = append(summary.Hours, &pb.Tally{Hour: timestamppb.New(hour), Status: count.status, Tickets: count.tickets})
	}

	byReason, err := l.countTickets(ctx, `SELECT '', '', reason, sum(tickets) FROM tallies
		WHERE tickets > 0 AND tenant = $1 AND hour >= $2 AND status = $3 GROUP BY reason`, q.Tenant, since, outcome.Escalated)
	if err != nil {
		return nil, fmt.Errorf("counting hand-overs: %w", err)
	}
	for _, count := range byReason {
		summary.HandOvers[count.reason] = count.tickets
	}
	return summary, nil
}

// countTickets runs a query that selects an hour, a status, a reason and a number.
func (l *Log) countTickets(ctx context.Context, query string, args ...any) ([]ticketCount, error) {
	rows, err := l.reader.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var counts []ticketCount
	for rows.Next() {
		var count ticketCount
		if err := rows.Scan(&count.hour, &count.status, &count.reason, &count.tickets); err != nil {
			return nil, err
		}
		counts = append(counts, count)
	}
	return counts, rows.Err()
}
