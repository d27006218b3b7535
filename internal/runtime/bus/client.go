package bus

import (
	"context"
	"fmt"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Client is a login to the core account together with the keys to sign and verify.
type Client struct {
	Conn
	Signer *seal.Signer
	Keys   *seal.Keyring
	// recorders holds a *batch.Group of audit events for each tenant.
	recorders sync.Map
}

// Join logs in to the core account with one of the folder's keys: a service's, a user's or that of ops.
func Join(o Options, name string) (*Client, error) {
	keys, err := seal.LoadKeyring(o.Dir)
	if err != nil {
		return nil, err
	}
	signer, err := seal.LoadSigner(o.Dir, name)
	if err != nil {
		return nil, err
	}
	if !keys.Trusts(signer) {
		return nil, fmt.Errorf("keys/%s.pub doesn't match the private key; delete it and run `interlock keys`", name)
	}
	conn, err := ConnectCore(o, name)
	if err != nil {
		return nil, err
	}
	return &Client{Conn: conn, Signer: signer, Keys: keys}, nil
}

// A Message is what one stage sends to the next, about one ticket.
type Message interface {
	proto.Message
	GetHeader() *pb.Header
}

func queueOf(m Message) Queue {
	switch m.(type) {
	case *pb.Accepted:
		return Extract
	case *pb.Unskilled:
		return Learn
	case *pb.Request:
		return Risk
	case *pb.Permit:
		return Sandbox
	case *pb.Plan:
		return Execute
	case *pb.Announcement:
		return Announce
	case *pb.Wake:
		return Wake
	default:
		return Results
	}
}

// Send signs a message and returns once the next stage's queue has stored it.
// The bus drops a recent repeat of the same bytes. A re-driven ticket's differ, by the number of the attempt.
func (c *Client) Send(ctx context.Context, m Message) error {
	data, err := c.Signer.Marshal(m)
	if err != nil {
		return err
	}
	queue := queueOf(m)
	if _, err := c.Publish(ctx, queue.Subject(m.GetHeader().GetTenant()), data, jetstream.WithMsgID(c.Signer.Digest(data))); err != nil {
		return fmt.Errorf("publishing to the %s queue: %w", queue, err)
	}
	return nil
}
