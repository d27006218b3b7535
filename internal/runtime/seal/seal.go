// Package seal signs and verifies what travels on the bus, because a subject doesn't prove its sender.
package seal

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The roles that hold keys. Each service's is its name.
const (
	Ingest    = "ingest"
	Extractor = "extractor"
	Risk      = "risk"
	Sandbox   = "sandbox"
	Executor  = "executor"
	Audit     = "audit"
	Planner   = "planner"
	Console   = "console"
	Ops       = "ops"
	user      = "user"
)

// MainPath lists the services that every ticket needs, in the order of its way.
var MainPath = []string{Ingest, Extractor, Risk, Sandbox, Executor, Audit}

// Services lists them all.
var Services = append(slices.Clone(MainPath), Planner, Console)

// User returns the name of a user's key. Which of a user's messages count is for the receiver to say, by their roles.
func User(name string) string { return user + "." + name }

var stages = []string{Ingest, Extractor, Risk, Sandbox, Executor}

// authors says who may sign each message. A key is good for nothing else.
func authors(m proto.Message) []string {
	switch m.(type) {
	case *pb.Accepted, *pb.ClaimAnswer, *pb.ReleaseReceipt, *pb.Backlog, *pb.Parcel:
		return []string{Ingest}
	case *pb.Request, *pb.Unskilled, *pb.Samples, *pb.Wanted, *pb.DryRequest:
		return []string{Extractor}
	case *pb.Permit:
		return []string{Risk}
	case *pb.Plan, *pb.Verdict, *pb.CustomerMatch:
		return []string{Sandbox}
	case *pb.Claim, *pb.ApprovalPage, *pb.UnsettledPage, *pb.DecisionReceipt, *pb.RemarkReceipt, *pb.Announcement:
		return []string{Executor}
	case *pb.Wake:
		return []string{Ingest, Executor, Ops}
	case *pb.Redrive, *pb.ErasureQuery, *pb.Erasure, *pb.CustomerQuery:
		return []string{Ops}
	case *pb.ErasureReceipt:
		return []string{Ingest, Executor, Audit}
	case *pb.Remark:
		return []string{Ingest, Extractor}
	case *pb.Result:
		return stages
	case *pb.Events:
		return append(slices.Clone(stages), Planner)
	case *pb.SkillHistory, *pb.Trial, *pb.ModelUse:
		return []string{Planner}
	case *pb.SignedRecord, *pb.EvidenceQuery: // the receiver says whose records are whose
		return []string{Ingest, Extractor, Planner, Ops}
	case *pb.SkillReport:
		return []string{Sandbox, Executor}
	case *pb.Decision, *pb.ApprovalQuery, *pb.Settlement, *pb.UnsettledQuery, *pb.Proposal, *pb.Activation, *pb.Release,
		*pb.SignIn, *pb.SummaryQuery, *pb.TicketQuery, *pb.BacklogQuery, *pb.DryTicket, *pb.ResumeOrder:
		return []string{user}
	case *pb.DryResult:
		return []string{Extractor, Sandbox}
	case *pb.AuditQuery:
		return []string{Ops, user}
	case *pb.Resume:
		return []string{Ops, Audit}
	case *pb.AuditPage, *pb.Heads, *pb.Summary, *pb.TicketPage, *pb.ResumeReceipt, *pb.ErasurePage, *pb.Evidence:
		return []string{Audit}
	default:
		return nil
	}
}

// A Signer holds one private key.
type Signer struct {
	id  string
	key ed25519.PrivateKey
}

// ID names the key in what it signs.
func (s *Signer) ID() string { return s.id }

// Name returns whose key it is.
func (s *Signer) Name() string { return s.id[:strings.LastIndex(s.id, ":")] }

// MaySign reports whether others would take a message from this key.
func (s *Signer) MaySign(m proto.Message) bool { return maySign(s.Name(), m) }

func maySign(name string, m proto.Message) bool {
	role, _, _ := strings.Cut(name, ".")
	return slices.Contains(authors(m), role)
}

// Seal signs a message's exact bytes.
func (s *Signer) Seal(m proto.Message) (*pb.Sealed, error) { return s.SealAnswer(m, nil) }

// SealAnswer also signs the digest of the question that the message answers.
func (s *Signer) SealAnswer(m proto.Message, question []byte) (*pb.Sealed, error) {
	payload, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		return nil, fmt.Errorf("sealing a %s: %w", proto.MessageName(m).Name(), err)
	}
	sealed := &pb.Sealed{Purpose: string(proto.MessageName(m)), KeyId: s.id, Payload: payload, InReplyTo: question}
	sealed.Signature = ed25519.Sign(s.key, signed(sealed))
	return sealed, nil
}

// Marshal returns a message sealed and ready for the wire.
func (s *Signer) Marshal(m proto.Message) ([]byte, error) {
	sealed, err := s.Seal(m)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(sealed)
}

// Digest names content without giving a way to guess it. Replicas of a service agree on it.
func (s *Signer) Digest(content []byte) string {
	mac := hmac.New(sha256.New, append([]byte("interlock digest\x00"), s.key.Seed()...))
	mac.Write(content)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

func signed(s *pb.Sealed) []byte {
	heading := fmt.Appendf(nil, "interlock seal %q %q", s.GetPurpose(), s.GetKeyId())
	if len(s.GetInReplyTo()) > 0 {
		heading = fmt.Appendf(heading, " %x", s.InReplyTo)
	}
	return slices.Concat(heading, []byte("\n"), s.GetPayload())
}

// A Verified is a message whose author had the right to send it. Only Open and Unmarshal make one.
type Verified[M proto.Message] struct {
	message M
	sealed  *pb.Sealed
	signer  string
}

// Message returns the message.
func (v Verified[M]) Message() M { return v.message }

// Sealed returns the message as it was signed, to pass on as proof.
func (v Verified[M]) Sealed() *pb.Sealed { return v.sealed }

// Signer returns the name of the service or user that signed.
func (v Verified[M]) Signer() string { return strings.TrimPrefix(v.signer, user+".") }

// By reports whether the named key signed. A user who is called like a service is not that service.
func (v Verified[M]) By(key string) bool { return v.signer == key }

// ErrUnknownKey means that keys/ lacks the public key which a message names.
var ErrUnknownKey = errors.New("an unknown key")

// An unknownKeyError keeps the id out of its text, which may be logged for ever, because a forger chooses the id.
type unknownKeyError struct{ id string }

func (unknownKeyError) Error() string { return ErrUnknownKey.Error() }
func (unknownKeyError) Unwrap() error { return ErrUnknownKey }

// Open verifies a sealed message of type M.
func Open[M proto.Message](keys *Keyring, sealed *pb.Sealed) (Verified[M], error) {
	return open(keys, sealed, blank[M]())
}

func open[M proto.Message](keys *Keyring, sealed *pb.Sealed, m M) (Verified[M], error) {
	purpose := proto.MessageName(m)
	key, known := keys.find(sealed.GetKeyId())
	switch {
	case !known:
		return Verified[M]{}, fmt.Errorf("the %s is signed with %w", purpose.Name(), unknownKeyError{sealed.GetKeyId()})
	case sealed.GetPurpose() != string(purpose):
		return Verified[M]{}, fmt.Errorf("the message is not a %s", purpose.Name())
	case !maySign(key.name, m):
		return Verified[M]{}, fmt.Errorf("%s may not sign a %s", key.name, purpose.Name())
	case !ed25519.Verify(key.public, signed(sealed), sealed.GetSignature()):
		return Verified[M]{}, fmt.Errorf("the signature doesn't match the %s", purpose.Name())
	}
	if err := proto.Unmarshal(sealed.GetPayload(), m); err != nil {
		return Verified[M]{}, fmt.Errorf("the %s is malformed: %w", purpose.Name(), err)
	}
	return Verified[M]{m, sealed, key.name}, nil
}

// Unmarshal verifies what Signer.Marshal wrote.
func Unmarshal[M proto.Message](keys *Keyring, data []byte) (Verified[M], error) {
	return unmarshal(keys, data, blank[M]())
}

// UnmarshalInto is Unmarshal for a caller that has the message to fill.
func (k *Keyring) UnmarshalInto(data []byte, m proto.Message) error {
	_, err := unmarshal(k, data, m)
	return err
}

func unmarshal[M proto.Message](keys *Keyring, data []byte, m M) (Verified[M], error) {
	sealed := &pb.Sealed{}
	if err := proto.Unmarshal(data, sealed); err != nil {
		return Verified[M]{}, fmt.Errorf("the message is not sealed: %w", err)
	}
	return open(keys, sealed, m)
}

// Unverified returns as much as can be read of a message that failed to verify, to say what was refused.
func Unverified[M proto.Message](data []byte) M {
	sealed, m := &pb.Sealed{}, blank[M]()
	if proto.Unmarshal(data, sealed) == nil {
		_ = proto.Unmarshal(sealed.GetPayload(), m) // what precedes an error is kept
	}
	return m
}

func blank[M proto.Message]() M {
	var none M
	return none.ProtoReflect().New().Interface().(M)
}
