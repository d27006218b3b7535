package extractor

import (
	"context"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/extract"
	"github.com/interlock/interlock/internal/outcome"
	"github.com/interlock/interlock/internal/stage"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// remark passes a message on to each of its requester's plans that wait for approval.
// It reports whether the message was to supersede one that had already gone ahead.
func (e *extractor) remark(ctx context.Context, thread *pb.Thread, f extract.Finding) (tooLate bool, err error) {
	for _, waiting := range thread.GetWaiting() {
		r := &pb.Remark{Header: waiting.Header, UntrustedInput: f.Message.Text}
		if f.Verdict.Injection {
			r.UntrustedInput = "(a message that was quarantined)"
		}
		if f.Message.Supersedes(thread, waiting) {
			r.Ends = string(outcome.Superseded)
		}
		receipt, err := bus.Ask[*pb.RemarkReceipt](ctx, e.host.Party, bus.Remarks, r)
		if bus.Unanswered(err) {
			return false, stage.ErrWait
		} else if err != nil {
			return false, err
		}
		tooLate = tooLate || r.Ends != "" && !receipt.Ended
	}
	return tooLate, nil
}
