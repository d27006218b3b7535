package bus

import (
	"context"
	"iter"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// EachTicket yields all that the audit service lists for a query, whose cursor it moves. An error is the last.
func (p *Client) EachTicket(ctx context.Context, q *pb.TicketQuery) iter.Seq2[*pb.TicketBrief, error] {
	return func(yield func(*pb.TicketBrief, error) bool) {
		for {
			page, err := Ask[*pb.TicketPage](ctx, p, TicketLists, q)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, t := range page.Tickets {
				if !yield(t, nil) {
					return
				}
			}
			if q.Cursor = page.Cursor; q.Cursor == 0 {
				return
			}
		}
	}
}
