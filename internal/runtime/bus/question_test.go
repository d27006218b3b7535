package bus_test

import (
	"context"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ops/busserver/bustest"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/settings"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnAnswerIsGoodOnlyForItsQuestion(t *testing.T) {
	c, err := settings.Load(foldertest.Folder(t, nil))
	must(t, err)
	bustest.Start(t, c, seal.Ingest, seal.Executor)
	ingest, executor, ops := bustest.Join(t, c, seal.Ingest), bustest.Join(t, c, seal.Executor), bustest.Join(t, c, seal.Ops)
	must(t, bus.Answer(t.Context(), ingest, bus.Claims, func(context.Context, seal.Verified[*pb.Claim]) (*pb.ClaimAnswer, error) {
		return &pb.ClaimAnswer{Granted: true}, nil
	}))
	must(t, ingest.NATS.Flush())
	honest, err := bus.AskForProof[*pb.ClaimAnswer](t.Context(), executor, bus.Claims, &pb.Claim{})
	must(t, err)

	// A program of the first release sends no nonce, and gets an answer that it can verify.
	question, err := executor.Signer.Marshal(&pb.Claim{})
	must(t, err)
	unbound, err := executor.NATS.RequestWithContext(t.Context(), bus.Claims, question)
	must(t, err)
	if v, err := seal.Unmarshal[*pb.ClaimAnswer](executor.Keys, unbound.Data); err != nil || len(v.Sealed().InReplyTo) > 0 {
		t.Errorf("got %v, with the error %v", v.Sealed(), err)
	}

	for name, answer := range map[string]func(*nats.Msg) *pb.Sealed{
		"an earlier answer": func(*nats.Msg) *pb.Sealed { return honest.Sealed() },
		"an answer to no nonce": func(*nats.Msg) *pb.Sealed {
			v, _ := seal.Unmarshal[*pb.ClaimAnswer](executor.Keys, unbound.Data)
			return v.Sealed()
		},
		"an earlier answer that names this question": func(asked *nats.Msg) *pb.Sealed {
			renamed := proto.CloneOf(honest.Sealed())
			renamed.InReplyTo = bus.QuestionDigest(asked)
			return renamed
		},
	} {
		// Ingest would race for the question on its own subject, so this goes to one that only ops hear.
		sub, err := ops.NATS.Subscribe(bus.SkillReports, func(asked *nats.Msg) {
			data, _ := proto.Marshal(answer(asked))
			_ = asked.Respond(data)
		})
		must(t, err)
		must(t, ops.NATS.Flush())
		if _, err := bus.Ask[*pb.ClaimAnswer](t.Context(), executor, bus.SkillReports, &pb.Claim{}); err == nil || bus.Unanswered(err) {
			t.Errorf("%s: got the error %v, want it refused", name, err)
		}
		must(t, sub.Unsubscribe())
	}
}

func TestAPanicFailsOnlyItsOwnRequest(t *testing.T) {
	c, err := settings.Load(foldertest.Folder(t, nil))
	must(t, err)
	bustest.Start(t, c, seal.Ingest, seal.Executor)
	ingest, executor, ops := bustest.Join(t, c, seal.Ingest), bustest.Join(t, c, seal.Executor), bustest.Join(t, c, seal.Ops)
	must(t, bus.Answer(t.Context(), ingest, bus.Claims, func(_ context.Context, claim seal.Verified[*pb.Claim]) (*pb.ClaimAnswer, error) {
		if claim.Message().Header == nil {
			panic("the customer's words")
		}
		return &pb.ClaimAnswer{Granted: true}, nil
	}))
	must(t, ingest.NATS.Flush())
	for range limit.Workers + 1 { // each must give its worker back
		_, err := bus.Ask[*pb.ClaimAnswer](t.Context(), executor, bus.Claims, &pb.Claim{})
		if err == nil || bus.Unanswered(err) || strings.Contains(err.Error(), "customer's words") {
			t.Fatalf("got the error %v, want a prompt one that quotes nothing", err)
		}
	}
	if answer, err := bus.Ask[*pb.ClaimAnswer](t.Context(), executor, bus.Claims, &pb.Claim{Header: &pb.Header{}}); !answer.GetGranted() {
		t.Errorf("after the panics, got %v with the error %v", answer, err)
	}

	_, err = ops.NATS.Subscribe(bus.Reload, bus.Recovering(func(msg *nats.Msg) { _ = msg.Respond(msg.Data[1:]) }))
	must(t, err)
	must(t, ops.NATS.Publish(bus.Reload, nil))
	if reply, err := ops.NATS.RequestWithContext(t.Context(), bus.Reload, []byte("-ok")); err != nil || string(reply.Data) != "ok" {
		t.Errorf("after a plain handler's panic, got %v with the error %v", reply, err)
	}
}
