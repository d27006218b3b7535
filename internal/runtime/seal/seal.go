// Package seal signs and verifies what travels on the bus, because a subject doesn't prove its sender.
// A sealed message is the message's exact bytes, its type, and an Ed25519 signature over both.
package seal

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// A Signer holds one private key.
type Signer struct {
	id  string
	key ed25519.PrivateKey
}

// ID names the key in what it signs.
func (s *Signer) ID() string { return s.id }

// Name returns whose key it is.
func (s *Signer) Name() string { return s.id[:strings.LastIndex(s.id, ":")] }

// MaySign reports whether receivers would accept a message of this type from this key.
func (s *Signer) MaySign(m proto.Message) bool { return maySign(s.Name(), m) }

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

// Digest returns a keyed hash, so that nobody without the key can confirm a guess at the content.
// Replicas of a service share a key, and so agree on it.
func (s *Signer) Digest(content []byte) string {
	mac := hmac.New(sha256.New, append([]byte("interlock digest\x00"), s.key.Seed()...))
	mac.Write(content)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// signed returns the bytes that a signature covers.
func signed(s *pb.Sealed) []byte {
	heading := fmt.Appendf(nil, "interlock seal %q %q", s.GetPurpose(), s.GetKeyId())
	if len(s.GetInReplyTo()) > 0 {
		heading = fmt.Appendf(heading, " %x", s.InReplyTo)
	}
	return slices.Concat(heading, []byte("\n"), s.GetPayload())
}
