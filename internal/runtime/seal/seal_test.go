package seal_test

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/runtime/seal/sealtest"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// Users are named by the operator, so one may be called like a service.
var everyone = append(slices.Clone(seal.Services), seal.Ops, seal.User("executor"))

func mustSeal(t *testing.T, s *seal.Signer, m proto.Message) *pb.Sealed {
	t.Helper()
	sealed, err := s.Seal(m)
	if err != nil {
		t.Fatal(err)
	}
	return sealed
}

func wantAuthors[M proto.Message](t *testing.T, dir string, m M, want string) {
	t.Helper()
	signers, keys := sealtest.Keys(t, dir, everyone...)
	got := slices.DeleteFunc(slices.Clone(everyone), func(name string) bool {
		_, err := seal.Open[M](keys, mustSeal(t, signers[name], m))
		return err != nil
	})
	if strings.Join(got, " ") != want {
		t.Errorf("%T: accepted from %v, want %q", m, got, want)
	}
}

func TestAKeyIsGoodOnlyForItsRole(t *testing.T) {
	const stages = "ingest extractor risk sandbox executor"
	dir := t.TempDir()
	wantAuthors(t, dir, &pb.Accepted{}, "ingest")
	wantAuthors(t, dir, &pb.ClaimAnswer{}, "ingest")
	wantAuthors(t, dir, &pb.Remark{}, "ingest extractor")
	wantAuthors(t, dir, &pb.RemarkReceipt{}, "executor")
	wantAuthors(t, dir, &pb.Request{}, "extractor")
	wantAuthors(t, dir, &pb.Permit{}, "risk")
	wantAuthors(t, dir, &pb.Plan{}, "sandbox")
	wantAuthors(t, dir, &pb.Wake{}, "ingest executor ops")
	wantAuthors(t, dir, &pb.Redrive{}, "ops")
	wantAuthors(t, dir, &pb.ErasureQuery{}, "ops")
	wantAuthors(t, dir, &pb.Erasure{}, "ops")
	wantAuthors(t, dir, &pb.CustomerQuery{}, "ops")
	wantAuthors(t, dir, &pb.CustomerMatch{}, "sandbox")
	wantAuthors(t, dir, &pb.Claim{}, "executor")
	wantAuthors(t, dir, &pb.ApprovalPage{}, "executor")
	wantAuthors(t, dir, &pb.DecisionReceipt{}, "executor")
	wantAuthors(t, dir, &pb.Result{}, stages)
	wantAuthors(t, dir, &pb.Events{}, stages+" planner")
	wantAuthors(t, dir, &pb.Samples{}, "extractor")
	wantAuthors(t, dir, &pb.Verdict{}, "sandbox")
	wantAuthors(t, dir, &pb.SkillHistory{}, "planner")
	wantAuthors(t, dir, &pb.Activation{}, "user.executor")
	wantAuthors(t, dir, &pb.Decision{}, "user.executor")
	wantAuthors(t, dir, &pb.ApprovalQuery{}, "user.executor")
	wantAuthors(t, dir, &pb.AuditQuery{}, "ops user.executor")
	wantAuthors(t, dir, &pb.SignIn{}, "user.executor")
	wantAuthors(t, dir, &pb.DryRequest{}, "extractor")
	wantAuthors(t, dir, &pb.Resume{}, "audit ops")
	wantAuthors(t, dir, &pb.AuditPage{}, "audit")
	wantAuthors(t, dir, &pb.Heads{}, "audit")
	wantAuthors(t, dir, &pb.Ticket{}, "")
}

func TestTamperingShows(t *testing.T) {
	signers, keys := sealtest.Keys(t, t.TempDir(), seal.Risk, seal.Executor)
	strangers, _ := sealtest.Keys(t, t.TempDir(), seal.Risk)
	result := &pb.Result{Header: &pb.Header{Tenant: "acme"}}

	relabelled := mustSeal(t, signers[seal.Risk], &pb.Permit{Header: result.Header})
	relabelled.Purpose = string(proto.MessageName(result))
	reattributed := mustSeal(t, signers[seal.Risk], result)
	reattributed.KeyId = mustSeal(t, signers[seal.Executor], result).KeyId
	for name, sealed := range map[string]*pb.Sealed{
		"nothing":            nil,
		"another folder's":   mustSeal(t, strangers[seal.Risk], result),
		"another kind":       mustSeal(t, signers[seal.Risk], &pb.Permit{}),
		"relabelled":         relabelled,
		"under another name": reattributed,
	} {
		if _, err := seal.Open[*pb.Result](keys, sealed); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}

	wire, _ := signers[seal.Risk].Marshal(result)
	if v, err := seal.Unmarshal[*pb.Result](keys, wire); err != nil || !proto.Equal(v.Message(), result) || v.Signer() != seal.Risk {
		t.Fatalf("the genuine message gave %v, %v", v, err)
	}
	for i := range wire {
		flipped := slices.Clone(wire)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, wire[:i]} {
			if v, err := seal.Unmarshal[*pb.Result](keys, damaged); err == nil || v.Message() != nil {
				t.Errorf("accepted damage at byte %d", i)
			}
		}
	}
}

func TestCreateKeyNeverReplacesOne(t *testing.T) {
	dir := t.TempDir()
	before, _ := sealtest.Keys(t, dir, seal.Ops)
	after, keys := sealtest.Keys(t, dir, seal.Ops)
	if !keys.Trusts(before[seal.Ops]) || before[seal.Ops].Digest(nil) != after[seal.Ops].Digest(nil) {
		t.Error("the key changed")
	}
}
