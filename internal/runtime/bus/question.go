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
func Ask[A proto.Message](ctx context.Context, p *Client, subject string, question proto.Message) (A, error) {
	verified, err := AskForProof[A](ctx, p, subject, question)
	return verified.Message(), err
}

// AskForProof is Ask for a caller that passes the answer on.
func AskForProof[A proto.Message](ctx context.Context, p *Client, subject string, question proto.Message) (answer seal.Verified[A], err error) {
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
func Answer[Q, A proto.Message](ctx context.Context, p *Client, subject string, answer func(context.Context, seal.Verified[Q]) (A, error)) error {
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
