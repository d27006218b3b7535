package seal

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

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

// An unknownKeyError keeps the key's id out of its text: a forger chooses the id, and the text may stay in the audit log for ever.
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
