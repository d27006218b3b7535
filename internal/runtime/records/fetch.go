package records

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/bus"
)

func (r Store) last(ctx context.Context, subject string) (stored, error) {
	s, err := r.get(ctx, map[string]any{"last_by_subj": subject})
	s.Subject = subject
	return s, err
}

// after yields the messages that match a filter and follow a sequence, with those that arrive meanwhile.
// It stops after an error.
func (r Store) after(ctx context.Context, filter string, sequence uint64) iter.Seq2[stored, error] {
	return func(yield func(stored, error) bool) {
		for {
			s, err := r.get(ctx, map[string]any{"seq": sequence + 1, "next_by_subj": filter})
			if err != nil {
				yield(stored{}, err)
				return
			}
			if s.Sequence == 0 || !yield(s, nil) {
				return
			}
			sequence = s.Sequence
		}
	}
}

// held is like after, but stops at the messages that were there when it started.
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

// get does what jetstream's GetMsg does, but leaves the header unparsed.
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
