package records

// This file is a record as the bus holds it, and the proof that it is its owner's latest.
//
// A record is signed for its subject and for the sequence of the message that it replaces. The server stores it only
// while that message is the subject's last, and keeps the condition as a header, which readers compare with what was
// signed. A sequence never comes again, so neither can the record. The condition "nothing is here" would come again
// after a purge, so the first record on a subject replaces an empty placeholder.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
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
	// Header is unparsed, because the client finds headers in text where the server saw none.
	Header []byte `json:"hdrs"`
	Data   []byte `json:"data"`
}

// replaced reports whether the server stored the message on that one condition.
func (s stored) replaced(sequence uint64) bool {
	return string(s.Header) == fmt.Sprintf("NATS/1.0\r\n%s: %d\r\n\r\n", jetstream.ExpectedLastSubjSeqHeader, sequence)
}

func (s stored) vacant() bool { return s.Sequence == 0 || len(s.Data) == 0 && s.replaced(0) }

// open returns the record in a message, or why it is not to be trusted.
func (r Store) open(s stored) (seal.Verified[*pb.SignedRecord], error) {
	record, err := r.verify(s.Subject, s.Data)
	if replaces := record.Message().GetReplaces(); err == nil && (replaces == 0 || !s.replaced(replaces)) {
		err = errors.New("it was put back")
	}
	return record, err
}

// verify is open for a copy, whose place in the stream can't be checked.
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
			return err
		}
		old.Sequence = placeholder.Sequence
	}
	sealed, err := r.client.Signer.Seal(&pb.SignedRecord{Format: storedFormat, Subject: old.Subject, Replaces: old.Sequence, Content: content})
	if err != nil {
		return err
	}
	data, err := proto.Marshal(&pb.StoredRecord{Format: storedFormat, Sealed: sealed})
	if err == nil {
		_, err = r.client.Publish(ctx, old.Subject, data, jetstream.WithExpectLastSequencePerSubject(old.Sequence))
	}
	return err
}

func (r Store) last(ctx context.Context, subject string) (stored, error) {
	s, err := r.get(ctx, map[string]any{"last_by_subj": subject})
	s.Subject = subject
	return s, err
}

// after yields the messages that match a filter and follow a sequence, with those that arrive meanwhile. An error is the last.
func (r Store) after(ctx context.Context, filter string, sequence uint64) iter.Seq2[stored, error] {
	return func(yield func(stored, error) bool) {
		for {
			s, err := r.get(ctx, map[string]any{"seq": sequence + 1, "next_by_subj": filter})
			if err == nil && s.Sequence == 0 || !yield(s, err) || err != nil {
				return
			}
			sequence = s.Sequence
		}
	}
}

// held is after for the messages that are there now.
func (r Store) held(ctx context.Context, filter string, sequence uint64) iter.Seq2[stored, error] {
	return func(yield func(stored, error) bool) {
		last, err := r.lastSequence(ctx)
		if err != nil {
			yield(stored{}, err)
			return
		}
		for s, err := range r.after(ctx, filter, sequence) {
			if s.Sequence > last || !yield(s, err) {
				return
			}
		}
	}
}

func (r Store) lastSequence(ctx context.Context) (uint64, error) {
	stream, err := r.client.Stream(ctx, r.stream.Stream())
	if err != nil {
		return 0, fmt.Errorf("opening %s: %w", r.stream.Stream(), err)
	}
	return stream.CachedInfo().State.LastSeq, nil
}

// get is jetstream's GetMsg, which would parse the header.
func (r Store) get(ctx context.Context, query map[string]any) (stored, error) {
	question, _ := json.Marshal(query) // strings and numbers always encode
	request := func(ctx context.Context) (stored, error) {
		var answer struct {
			Message stored              `json:"message"`
			Error   *jetstream.APIError `json:"error"`
		}
		reply, err := r.client.NATS.RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET."+r.stream.Stream(), question)
		if err == nil {
			err = json.Unmarshal(reply.Data, &answer)
		}
		if answer.Error != nil && answer.Error.ErrorCode != jetstream.JSErrCodeMessageNotFound {
			err = answer.Error
		}
		if err != nil {
			return stored{}, fmt.Errorf("reading from %s: %w", r.stream.Stream(), err)
		}
		return answer.Message, nil
	}
	if r.replicated {
		return bus.RetryThroughElection(ctx, limit.BusTimeout, request)
	}
	ctx, cancel := context.WithTimeout(ctx, limit.BusTimeout)
	defer cancel()
	return request(ctx)
}
