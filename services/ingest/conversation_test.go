package ingest

import (
	"testing"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestAConversationKnowsOfOtherVerifiedRequesters(t *testing.T) {
	for name, record := range map[string]*pb.ConversationRecord{
		"answered": {Threads: map[string]*pb.Thread{"": {}, "id:c1": {}}},
		"in line":  {Line: []*pb.Turn{{}, {Identity: "id:c1"}}},
	} {
		for identity, want := range map[string]bool{"id:c1": false, "id:c2": true, "": true} {
			if got := (conversation{record}).hasOtherVerified(identity); got != want {
				t.Errorf("%s: another than %q has written: %t, want %t", name, identity, got, want)
			}
		}
	}
}
