package bus

import (
	"context"
	"iter"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// EachTicket yields every ticket that the audit service lists for a query. It moves the query's cursor.
// It stops after an error.
func (c *Client) EachTicket(ctx context.Context, q *pb.TicketQuery) iter.Seq2[*pb.TicketBrief, error] {
	return func(yield func(*pb.TicketBrief, error) bool) {
		for {
			page, err := Ask[*pb.TicketPage](ctx, c, TicketLists, q)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, t := range page.Tickets {
				if !yield(t, nil) {
					return
				}
			}
			q.Cursor = page.Cursor
			if q.Cursor == 0 {
				return
			}
		}
	}
}
