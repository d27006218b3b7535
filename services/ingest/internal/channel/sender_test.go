package channel

import (
	"testing"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestASenderChangesOnlyAwayFromAVerifiedCustomer(t *testing.T) {
	type message struct {
		position uint64
		who      string
	}
	for name, c := range map[string]struct {
		messages  []message
		changedAt uint64
		// onlySender is whether the last message's sender is the only one there has been.
		onlySender bool
	}{
		"one customer":              {[]message{{1, "ana"}, {2, "ana"}}, 0, true},
		"signing in":                {[]message{{1, ""}, {2, "ana"}}, 0, true},
		"signing in, out of order":  {[]message{{2, "ana"}, {1, ""}, {3, "ana"}}, 0, true},
		"signing out":               {[]message{{1, "ana"}, {2, ""}, {3, ""}}, 2, false},
		"a merge, delivered twice":  {[]message{{1, "ana"}, {2, "bob"}, {2, "bob"}}, 2, false},
		"a merge, and going on":     {[]message{{1, "ana"}, {2, "bob"}, {3, "bob"}}, 2, false},
		"a merge while signed out":  {[]message{{1, "ana"}, {2, ""}, {3, "bob"}}, 2, false},
		"an earlier, other contact": {[]message{{2, "ana"}, {1, "bob"}}, 0, false},
	} {
		s := sender{&pb.SenderRecord{}}
		for _, m := range c.messages {
			s.observe(m.position, m.who)
		}
		if got := s.hasOnlyBeen(c.messages[len(c.messages)-1].who); s.ChangedAt != c.changedAt || got != c.onlySender {
			t.Errorf("%s: changed at %d and the only sender is %t, want %d and %t", name, s.ChangedAt, got, c.changedAt, c.onlySender)
		}
	}
}

func TestAMissingSenderRecordBeginsWithWhatTheConversationKnows(t *testing.T) {
	for name, c := range map[string]struct {
		record                  *pb.SenderRecord
		followsAnother, changed bool
	}{
		"a new conversation":       {&pb.SenderRecord{}, false, false},
		"merged after the upgrade": {&pb.SenderRecord{}, true, true},
		"a stored record decides":  {&pb.SenderRecord{Format: format, Digest: "bob", Since: 1}, true, false},
	} {
		s := sender{c.record}
		err := s.initIfNew(func() (bool, error) { return c.followsAnother, nil })
		s.observe(5, "bob")
		if err != nil || (s.ChangedAt == 5) != c.changed || s.hasOnlyBeen("bob") == c.changed {
			t.Errorf("%s: got %v and the error %v, want a change: %t", name, s, err, c.changed)
		}
	}
}
