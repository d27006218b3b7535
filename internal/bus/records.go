package bus

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
)

// Records is a key-value store on the bus. Unlike a NATS bucket it reads from the
// stream's leader, so it is never stale, and it takes any text as a key.
type Records struct {
	conn   Conn
	stream jetstream.Stream
}

// Records opens the store.
func (c Conn) Records(ctx context.Context) (Records, error) {
	s, err := c.Stream(ctx, recordsStream)
	return Records{c, s}, err
}

// Update reads a record into m, which is left empty if there is none, and calls change.
// If that returns true, m is stored, unless someone else got there first: then it all starts again.
func (r Records) Update(ctx context.Context, tenant, key string, m proto.Message, change func() (bool, error)) error {
	subject := fmt.Sprintf("%s%s.%s.%x", recordSubjects, tenant, proto.MessageName(m).Name(), sha256.Sum256([]byte(key)))
	for {
		stored, err := r.stream.GetLastMsgForSubject(ctx, subject)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			stored = &jetstream.RawStreamMsg{}
		} else if err != nil {
			return err
		}
		if err := proto.Unmarshal(stored.Data, m); err != nil {
			return err
		}
		if changed, err := change(); !changed || err != nil {
			return err
		}
		data, err := proto.Marshal(m)
		if err != nil {
			return err
		}
		if _, err = r.conn.Publish(ctx, subject, data, jetstream.WithExpectLastSequencePerSubject(stored.Sequence)); !isConflict(err) {
			return err
		}
	}
}

func isConflict(err error) bool {
	const replicatedConflict = 10164
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || api.ErrorCode == replicatedConflict)
}
