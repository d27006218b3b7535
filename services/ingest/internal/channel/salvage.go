package channel

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/records"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Salvage fills an empty record to replace one that failed its check, and reports whether it could.
// A reply counts as in doubt, so it is not sent again and goes to a person. Whoever writes next counts as a changed sender.
func Salvage(m proto.Message) bool {
	switch r := m.(type) {
	case *pb.DeliveryRecord:
		r.Format, r.Reply = format, pb.ReplyState_REPLY_STATE_BEGUN
	case *pb.SenderRecord:
		r.Format, r.Digest = format, somebodyElse
	default:
		return false
	}
	return true
}

// salvage is the bus.Salvage of a bot, which also knows the conversation that a custody record is about.
func (l *link) salvage(ctx context.Context, name records.Name, m proto.Message) (store bool, err error) {
	proto.Reset(m)
	if Salvage(m) {
		return true, nil
	}
	return true, l.conversations.Take(ctx, name.Tenant, name.Key)
}
