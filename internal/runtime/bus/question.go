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

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
)

const errorHeader, nonceHeader = "Interlock-Error", "Interlock-Nonce"

// questionDigest identifies one question by its subject, its content and a random nonce. An answer is signed together
// with it, so that an earlier answer can't be replayed. It is empty without a nonce, which the first release doesn't send.
func questionDigest(question *nats.Msg) []byte {
	nonce := question.Header.Get(nonceHeader)
	if nonce == "" {
		return nil
	}
	sum := sha256.Sum256(append(fmt.Appendf(nil, "%q %q\n", question.Subject, nonce), question.Data...))
	return sum[:]
}

// Ask sends a signed question to whichever instance of a service is free, and verifies its answer.
func Ask[A proto.Message](ctx context.Context, c *Client, subject string, question proto.Message) (A, error) {
	verified, err := AskForProof[A](ctx, c, subject, question)
	return verified.Message(), err
}

// AskForProof is Ask for a caller that passes the signed answer on to another service.
func AskForProof[A proto.Message](ctx context.Context, c *Client, subject string, question proto.Message) (answer seal.Verified[A], err error) {
	data, err := c.Signer.Marshal(question)
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit.BusTimeout)
	defer cancel()
	asked := &nats.Msg{Subject: subject, Header: nats.Header{nonceHeader: {rand.Text()}}, Data: data}
	reply, err := c.NATS.RequestMsgWithContext(ctx, asked)
	if err != nil {
		return answer, fmt.Errorf("asking %s: %w", subject, err)
	}
	if _, failed := reply.Header[errorHeader]; failed {
		return answer, errors.New(string(reply.Data))
	}
	verified, err := seal.Unmarshal[A](c.Keys, reply.Data)
	if err != nil {
		return answer, err
	}
	if !bytes.Equal(verified.Sealed().GetInReplyTo(), questionDigest(asked)) {
		return answer, fmt.Errorf("asking %s: the answer is to another question, or from an older release", subject)
	}
	return verified, nil
}

// Unanswered reports whether a question failed because no instance of its service answered in time.
func Unanswered(err error) bool {
	return errors.Is(err, nats.ErrNoResponders) || errors.Is(err, context.DeadlineExceeded)
}

// An Answerer answers one verified question. The asker gets its error as text.
type Answerer[Q, A proto.Message] func(context.Context, seal.Verified[Q]) (A, error)

// Answer serves the questions on a subject, several at a time, until ctx ends.
func Answer[Q, A proto.Message](ctx context.Context, c *Client, subject string, answer Answerer[Q, A]) error {
	busy := make(chan struct{}, limit.Workers)
	sub, err := c.NATS.QueueSubscribe(subject, "service", func(question *nats.Msg) {
		if !RepliesToInbox(question) {
			return
		}
		busy <- struct{}{}
		go func() {
			defer func() { <-busy }()
			data, err := signedAnswer(ctx, c, question, answer)
			reply := &nats.Msg{Data: data}
			if err != nil {
				reply = &nats.Msg{Header: nats.Header{errorHeader: {"true"}}, Data: []byte(err.Error())}
			}
			_ = question.RespondMsg(reply) // if the reply is lost, the asker times out and asks again
		}()
	})
	if err != nil {
		return fmt.Errorf("subscribing to %s: %w", subject, err)
	}
	context.AfterFunc(ctx, func() { _ = sub.Unsubscribe() })
	return nil
}

// signedAnswer verifies a question and answers it. A panic fails that one question, and its details go only to the log.
func signedAnswer[Q, A proto.Message](ctx context.Context, c *Client, asked *nats.Msg, answer Answerer[Q, A]) (data []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a question's handler panicked", "subject", asked.Subject, "error", PanicError(cause))
			err = fmt.Errorf("the service that answers %s failed; see its log", asked.Subject)
		}
	}()
	question, err := seal.Unmarshal[Q](c.Keys, asked.Data)
	if err != nil {
		slog.Warn("refused a question", "subject", asked.Subject, "error", err)
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit.BusTimeout)
	defer cancel()
	message, err := answer(ctx, question)
	if err != nil {
		return nil, err
	}
	sealed, err := c.Signer.SealAnswer(message, questionDigest(asked))
	if err != nil {
		return nil, err
	}
	return proto.Marshal(sealed)
}

// RepliesToInbox reports whether a message is safe to answer. Answering on any other
// subject would lend the asker this service's rights and signature.
func RepliesToInbox(msg *nats.Msg) bool { return strings.HasPrefix(msg.Reply, nats.InboxPrefix) }
