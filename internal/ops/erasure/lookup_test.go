package erasure

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestALookUpIsRepeatedAFewTimes(t *testing.T) {
	for failures, want := range map[int]error{0: nil, limit.ErasureRetries: nil, limit.ErasureRetries + 1: ErrLookup} {
		synctest.Test(t, func(t *testing.T) {
			calls, name := 0, Name{ID, "c1"}
			answers, err := lookUp(t.Context(), func(context.Context, Name) (*pb.CustomerMatch, error) {
				calls++
				if calls <= failures {
					return nil, context.DeadlineExceeded
				}
				return &pb.CustomerMatch{}, nil
			}, []string{ID}, []Name{name})
			if !errors.Is(err, want) || (answers[name] == nil) != (want != nil) {
				t.Errorf("after %d failures: got %v and the error %v, want the error %v", failures, answers, err, want)
			}
		})
	}
}
