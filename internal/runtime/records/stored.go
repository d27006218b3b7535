package records

// This file is a record as the bus holds it, and the proof that it is its owner's latest.
//
// A record is signed for its subject and for the sequence of the message that it replaces. The server stores it only
// while that message is the subject's last, and keeps the condition as a header, which readers compare with what was
// signed. A sequence is never used twice, so an old record can't be stored again.
// The condition "nothing is here" would hold again
// after a purge, so the first record on a subject replaces an empty placeholder.

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// storedFormat is the version of a StoredRecord.
const storedFormat = 2

// errFirstFormat is the fault of a record that the first release could have written.
var errFirstFormat = errors.New("it is not signed for its place")

// A stored is a message of a store. Its sequence is 0 if the subject has none.
type stored struct {
	Subject  string `json:"subject"`
	Sequence uint64 `json:"seq"`
	// Header is unparsed, because the client's parser accepts as a header some text that the server didn't enforce as one.
	Header []byte `json:"hdrs"`
	Data   []byte `json:"data"`
}

// replaced reports whether the server stored the message on condition that it replaces that sequence, and on no other.
func (s stored) replaced(sequence uint64) bool {
	return string(s.Header) == fmt.Sprintf("NATS/1.0\r\n%s: %d\r\n\r\n", jetstream.ExpectedLastSubjSeqHeader, sequence)
}

// vacant reports whether the subject has no record: nothing at all, or the placeholder.
func (s stored) vacant() bool { return s.Sequence == 0 || (len(s.Data) == 0 && s.replaced(0)) }

// open returns the record in a message, or why it is not to be trusted.
func (r Store) open(s stored) (seal.Verified[*pb.SignedRecord], error) {
	record, err := r.verify(s.Subject, s.Data)
	if err != nil {
		return record, err
	}
	if replaces := record.Message().GetReplaces(); replaces == 0 || !s.replaced(replaces) {
		return record, errors.New("it was put back")
	}
	return record, nil
}

// verify checks a record's signature, signer and subject. That is all that can be checked of a copy in a backup.
func (r Store) verify(subject string, data []byte) (record seal.Verified[*pb.SignedRecord], err error) {
	sealed := envelope(data).Sealed
	if sealed == nil {
		return record, errFirstFormat
	}
	record, err = seal.Open[*pb.SignedRecord](r.client.Keys, sealed)
	switch {
	case err != nil:
		return record, err
	case !record.By(r.stream.Owner()) && !record.By(seal.Ops): // ops sign what they restore
		return record, fmt.Errorf("%s doesn't keep these records", record.Signer())
	case record.Message().Subject != subject:
		return record, errors.New("it is signed for another subject")
	default:
		return record, nil
	}
}

func decode(record seal.Verified[*pb.SignedRecord], into proto.Message) error {
	if err := CheckFormat(record.Message().Format, storedFormat); err != nil {
		return err
	}
	return proto.Unmarshal(record.Message().Content, into)
}

func envelope(data []byte) *pb.StoredRecord {
	e := &pb.StoredRecord{}
	_ = proto.Unmarshal(data, e) // without a Sealed, it fails every check
	return e
}

// Unverified fills m with as much as can be read of a stored record of either format, unchecked, and returns it.
func Unverified[M proto.Message](data []byte, m M) M {
	record, first := &pb.SignedRecord{}, &pb.Sealed{}
	if sealed := envelope(data).Sealed; sealed != nil {
		_ = proto.Unmarshal(sealed.Payload, record) // what precedes an error is kept
		data = record.Content
	} else if proto.Unmarshal(data, first) == nil && first.Purpose == string(proto.MessageName(m)) {
		data = first.Payload
	}
	_ = proto.Unmarshal(data, m)
	return m
}

// replace stores m in place of a message. Its error is a conflict if that is no longer the subject's last.
func (r Store) replace(ctx context.Context, old stored, m proto.Message) error {
	content, err := proto.Marshal(m)
	if err != nil {
		return err
	}
	if old.Sequence == 0 {
		placeholder, err := r.client.Publish(ctx, old.Subject, nil, jetstream.WithExpectLastSequencePerSubject(0))
		if err != nil {
			return fmt.Errorf("writing to %s: %w", r.stream.Stream(), err)
		}
		old.Sequence = placeholder.Sequence
	}
	sealed, err := r.client.Signer.Seal(&pb.SignedRecord{Format: storedFormat, Subject: old.Subject, Replaces: old.Sequence, Content: content})
	if err != nil {
		return err
	}
	data, err := proto.Marshal(&pb.StoredRecord{Format: storedFormat, Sealed: sealed})
	if err != nil {
		return err
	}
	if _, err := r.client.Publish(ctx, old.Subject, data, jetstream.WithExpectLastSequencePerSubject(old.Sequence)); err != nil {
		return fmt.Errorf("writing to %s: %w", r.stream.Stream(), err)
	}
	return nil
}
