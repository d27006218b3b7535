package channel

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// FillFallback fills an empty record with safe values, to replace one that failed its check. It reports whether it knows
// the record's type.
func FillFallback(m proto.Message) bool {
	switch r := m.(type) {
	case *pb.DeliveryRecord: // the reply counts as in doubt, so it is not sent again and goes to a person
		r.Format = format
		r.Reply = pb.ReplyState_REPLY_STATE_BEGUN
	case *pb.SenderRecord: // whoever writes next counts as a changed sender
		r.Format = format
		r.Digest = somebodyElse
	default:
		return false
	}
	return true
}

// fallback replaces any record of a helpdeskBot that failed its check. The one type that FillFallback doesn't know is a
// custody record: that is left empty, and its conversation goes to people.
func (ep *endpoint) fallback(ctx context.Context, name records.Name, m proto.Message) (store bool, err error) {
	proto.Reset(m)
	if FillFallback(m) {
		return true, nil
	}
	return true, ep.conversations.Take(ctx, name.Tenant, name.Key)
}
