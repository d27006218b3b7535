package bus

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/limit"
	"github.com/interlock/interlock/internal/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Party is a login to the core account together with the keys to sign and verify.
type Party struct {
	Conn
	Signer *seal.Signer
	Keys   *seal.Keyring
	// recorders holds a batch.Group for each tenant.
	recorders sync.Map
}

// Join connects under the name of one of the folder's keys.
func Join(c *config.Config, name string) (*Party, error) {
	keys, err := seal.LoadKeyring(c.Dir)
	if err != nil {
		return nil, err
	}
	signer, err := seal.LoadSigner(c.Dir, name)
	if err != nil {
		return nil, err
	}
	if !keys.Trusts(signer) {
		return nil, fmt.Errorf("keys/%s.pub doesn't match the private key; delete it and run `interlock keys`", name)
	}
	conn, err := ConnectCore(c, name)
	if err != nil {
		return nil, err
	}
	return &Party{Conn: conn, Signer: signer, Keys: keys}, nil
}

// A Message is about one ticket.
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
// The bus drops a recent repeat of the same bytes, which include the attempt.
func (p *Party) Send(ctx context.Context, m Message) error {
	data, err := p.Signer.Marshal(m)
	if err != nil {
		return err
	}
	_, err = p.Publish(ctx, queueOf(m).Subject(m.GetHeader().GetTenant()), data, jetstream.WithMsgID(p.Signer.Digest(data)))
	return err
}

const errorHeader, nonceHeader = "Interlock-Error", "Interlock-Nonce"

// questionDigest names one asking of one question, so that no other's answer passes for its own.
// It is empty for an asker that sent no nonce, as the first release's programs don't.
func questionDigest(question *nats.Msg) []byte {
	nonce := question.Header.Get(nonceHeader)
	if nonce == "" {
		return nil
	}
	sum := sha256.Sum256(append(fmt.Appendf(nil, "%q %q\n", question.Subject, nonce), question.Data...))
	return sum[:]
}

// Ask sends a signed question to whichever instance of a service is free, and verifies its answer.
func Ask[A proto.Message](ctx context.Context, p *Party, subject string, question proto.Message) (A, error) {
	verified, err := AskForProof[A](ctx, p, subject, question)
	return verified.Message(), err
}

// AskForProof is Ask for a caller that passes the answer on.
func AskForProof[A proto.Message](ctx context.Context, p *Party, subject string, question proto.Message) (answer seal.Verified[A], err error) {
	data, err := p.Signer.Marshal(question)
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit.BusTimeout)
	defer cancel()
	asked := &nats.Msg{Subject: subject, Header: nats.Header{nonceHeader: {rand.Text()}}, Data: data}
	reply, err := p.NATS.RequestMsgWithContext(ctx, asked)
	if err != nil {
		return answer, fmt.Errorf("asking %s: %w", subject, err)
	}
	if _, failed := reply.Header[errorHeader]; failed {
		return answer, errors.New(string(reply.Data))
	}
	verified, err := seal.Unmarshal[A](p.Keys, reply.Data)
	if err == nil && !bytes.Equal(verified.Sealed().GetInReplyTo(), questionDigest(asked)) {
		return answer, fmt.Errorf("asking %s: the answer is to another question, or from an older release", subject)
	}
	return verified, err
}

// Unanswered reports whether a question failed because no instance of its service is at work.
func Unanswered(err error) bool {
	return errors.Is(err, nats.ErrNoResponders) || errors.Is(err, context.DeadlineExceeded)
}

// Answer serves the questions on a subject, several at a time, until ctx ends.
func Answer[Q, A proto.Message](ctx context.Context, p *Party, subject string, answer func(context.Context, seal.Verified[Q]) (A, error)) error {
	respond := func(asked *nats.Msg) ([]byte, error) {
		question, err := seal.Unmarshal[Q](p.Keys, asked.Data)
		if err != nil {
			slog.Warn("refused a question", "subject", subject, "error", err)
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, limit.BusTimeout)
		defer cancel()
		a, err := answer(ctx, question)
		if err != nil {
			return nil, err
		}
		sealed, err := p.Signer.SealAnswer(a, questionDigest(asked))
		if err != nil {
			return nil, err
		}
		return proto.Marshal(sealed)
	}
	busy := make(chan struct{}, limit.Workers)
	sub, err := p.NATS.QueueSubscribe(subject, "service", func(msg *nats.Msg) {
		if !RepliesToInbox(msg) {
			return
		}
		busy <- struct{}{}
		go func() {
			defer func() { <-busy }()
			data, err := respond(msg)
			reply := &nats.Msg{Data: data}
			if err != nil {
				reply = &nats.Msg{Header: nats.Header{errorHeader: {"true"}}, Data: []byte(err.Error())}
			}
			_ = msg.RespondMsg(reply) // the asker times out and asks again
		}()
	})
	if err == nil {
		context.AfterFunc(ctx, func() { _ = sub.Unsubscribe() })
	}
	return err
}

// RepliesToInbox reports whether a message is safe to answer. Answering on any other
// subject would lend the asker this service's rights and signature.
func RepliesToInbox(msg *nats.Msg) bool { return strings.HasPrefix(msg.Reply, nats.InboxPrefix) }
