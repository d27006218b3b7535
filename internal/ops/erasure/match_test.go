package erasure

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// parseName reads "field:value", or a value whose field isn't known.
func parseName(text string) Name {
	if field, value, ok := strings.Cut(text, ":"); ok {
		return Name{field, value}
	}
	return Name{Value: text}
}

// parseEntry reads a name or "-" for none, and then any of "verified", "=CUSTOMER" for a match in the log, "#CONVERSATION"
// and other names.
func parseEntry(text string) *entry {
	words := strings.Fields(text)
	e := &entry{ticket: text, name: parseName(strings.TrimPrefix(words[0], "-"))}
	for _, word := range words[1:] {
		switch customer, matched := strings.CutPrefix(word, "="); {
		case matched:
			e.customer, e.verified = customer, true
		case strings.HasPrefix(word, "#"):
			e.conversation = word
		case word == "verified":
			e.verified = true
		default:
			e.otherNames = append(e.otherNames, parseName(word))
		}
	}
	return e
}

func TestFind(t *testing.T) {
	type list = []string
	type office = map[string]string // from a name to its customers' ids, or "error"
	bob := office{"email:bob@x": "c2", "id:c2": "c2", "phone:+1555": "c2", "email:ana@x": "c1", "id:c1": "c1"}
	bobs, anas := list{"email:bob@x", "id:c2 verified", "phone:+1555", "bob@x"}, list{"email:ana@x =c1", "id:c1", "email:guest@x"}
	for name, c := range map[string]struct {
		given        string
		office       office
		noLookup     string
		erased, kept list
		doubts       Match
		err          error
	}{
		"by address":               {given: "bob@x", office: bob, erased: bobs, kept: anas},
		"by address, in capitals":  {given: "Bob@X", office: bob, erased: bobs, kept: anas},
		"by id":                    {given: "c2", office: bob, erased: bobs, kept: anas},
		"by phone":                 {given: "+1555", office: bob, erased: bobs, kept: anas},
		"by a name in no ticket":   {given: "bob@x", office: bob, erased: list{"id:c2"}, kept: anas},
		"by the back office's id":  {given: "77", office: office{"email:bob@x": "77"}, erased: list{"email:bob@x"}},
		"by an earlier address":    {given: "old@x", office: bob, erased: list{"email:old@x =c2", "email:old@x", "id:c2"}, kept: anas},
		"a guest":                  {given: "eve@x", office: bob, erased: list{"email:eve@x"}, kept: anas},
		"an address that is an id": {given: "bob@x", office: bob, erased: list{"email:bob@x", "id:bob@x verified"}},

		"their customer id is another's requester id": {
			given: "bob@x", office: office{"email:bob@x": "7", "id:7": "9"}, erased: list{"email:bob@x =7"}, kept: list{"id:7 =9", "id:7"},
		},
		"their id is another's phone": {
			given: "id:555", office: office{"id:555": "c2", "phone:555": "c1"}, erased: list{"id:555"}, kept: list{"phone:555"},
		},
		"an id or a phone":                {given: "555", office: office{"id:555": "c2", "phone:555": "c1"}, kept: list{"id:555"}, err: ErrAmbiguous},
		"an id or a phone, of no account": {given: "555", kept: list{"id:555", "phone:555"}, err: ErrAmbiguous},
		"a requester id or a customer id": {given: "7", office: office{"email:bob@x": "7", "id:7": "9"}, kept: list{"email:bob@x"}, err: ErrAmbiguous},
		"a rejected message of either": {
			given: "id:555", office: office{"id:555": "c2", "phone:555": "c1"}, erased: list{"id:555"}, kept: list{"phone:555", "555"}, doubts: Match{Others: list{"555"}},
		},
		"ids differ by case":      {given: "C2", office: office{"id:C2": "c9", "id:c2": "c2"}, erased: list{"id:C2"}, kept: list{"id:c2 =c2"}},
		"an id in the wrong case": {given: "C2", office: bob, kept: list{"id:c2 =c2"}, doubts: Match{Others: list{"c2"}}},
		"a phone spelt otherwise": {given: "c2", office: bob, erased: list{"phone:+1555"}, kept: list{"phone:1-555"}, doubts: Match{Others: list{"1-555"}}},

		"their address beside another's id": {given: "c2", office: bob, kept: list{"id:c1 =c1 email:bob@x"}, doubts: Match{Others: list{"c1"}}},
		"another's address beside their id": {given: "c2", office: bob, erased: list{"id:c2 =c2 email:ana@x"}, kept: list{"email:ana@x"}},
		"a new address beside their id": {
			given: "c2", office: bob, erased: list{"id:c2 =c2 email:new@x"}, kept: list{"email:new@x"}, doubts: Match{Others: list{"new@x"}},
		},

		"by a shared address": {
			given: "home@x", office: office{"email:home@x": "c1 c2", "id:c2": "c2"},
			erased: list{"email:home@x"}, kept: list{"id:c2"}, doubts: Match{Sharers: list{"c1", "c2"}},
		},
		"they share an address": {
			given: "c2", office: office{"email:home@x": "c1 c2", "id:c2": "c2"}, erased: list{"id:c2"}, kept: list{"email:home@x"}, doubts: Match{Others: list{"home@x"}},
		},
		"others share an address":  {given: "c2", office: office{"email:home@x": "c1 c3", "id:c2": "c2"}, erased: list{"id:c2"}, kept: list{"email:home@x"}},
		"an address has passed on": {given: "bob@x", office: bob, kept: list{"email:bob@x =c1", "id:c2"}, doubts: Match{Sharers: list{"c1", "c2"}}},

		"their look-up fails": {given: "bob@x", office: office{"email:bob@x": "error"}, kept: list{"email:bob@x"}, err: ErrLookup},
		"another look-up fails": {
			given: "c2", office: office{"id:c2": "c2", "email:bob@x": "error"}, erased: list{"id:c2"}, kept: list{"email:bob@x"}, doubts: Match{Unchecked: list{"bob@x"}},
		},
		"no look-up for their name": {
			given: "bob@x", office: bob, noLookup: Email, erased: list{"email:bob@x"}, kept: list{"id:c2 =c2", "email:eve@x"}, doubts: Match{Uncompared: 1},
		},
		"no look-up for another name": {
			given: "c2", office: bob, noLookup: Email, erased: list{"id:c2"}, kept: list{"email:bob@x", "id:c1"}, doubts: Match{Uncompared: 1},
		},
		"no look-up for a name in their conversation": {
			given: "c2", office: bob, noLookup: Phone, erased: list{"id:c2 #1"}, kept: list{"phone:+1555 #1", "phone:+1999 #2"},
			doubts: Match{Unchecked: list{"+1555"}, Uncompared: 1},
		},
		"no look-up, and no name that needs it": {given: "c2", office: bob, noLookup: Phone, erased: list{"email:bob@x"}, kept: anas},

		"deleted, and linked by the log": {given: "bob@x", erased: list{"email:bob@x =c2", "email:bob@x", "id:c2 =c2"}, kept: list{"email:gone@x =c8"}},
		"deleted, by address": {
			given: "bob@x", erased: list{"email:bob@x"}, kept: list{"id:c2 verified", "email:guest@x"}, doubts: Match{Uncompared: 1},
		},
		"deleted, by id": {
			given: "c2", office: office{"email:ana@x": "c1"}, erased: list{"id:c2 =c2"}, kept: list{"email:bob@x", "email:ana@x"}, doubts: Match{Uncompared: 1},
		},
		"deleted, and in one conversation": {given: "bob@x", erased: list{"email:bob@x #1"}, kept: list{"id:c2 verified #1"}, doubts: Match{Unknown: list{"c2"}}},
		"deleted, and named side by side":  {given: "bob@x", erased: list{"email:bob@x id:c2"}, kept: list{"id:c2 =c2"}, doubts: Match{Unknown: list{"c2"}}},
		"no tickets, and a stranger's id":  {given: "eve@x", office: bob, kept: list{"id:visitor verified", "-"}, doubts: Match{Uncompared: 1}},

		"anonymous around a sign-in": {given: "bob@x", office: bob, erased: list{"id:c2 #1", "id:c2", "- #1"}, kept: list{"- #2", "-"}},
		"anonymous beside two requesters": {
			given: "bob@x", office: bob, erased: list{"id:c2 #1"}, kept: list{"id:c1 #1", "- #1"}, doubts: Match{Unattributed: list{"- #1"}},
		},
	} {
		var entries []*entry
		for _, text := range slices.Concat(c.erased, c.kept) {
			entries = append(entries, parseEntry(text))
		}
		lookups := slices.DeleteFunc(list{ID, Email, Phone}, func(field string) bool { return field == c.noLookup })
		d := newDirectory(entries, lookups)
		meanings := d.meanings(parseName(c.given))
		d.backOffice = map[Name]*pb.CustomerMatch{}
		for _, n := range append(d.names(), meanings...) {
			if answer := c.office[n.Field+":"+n.Value]; answer == "error" {
				d.backOffice[n] = &pb.CustomerMatch{Refused: true}
			} else if slices.Contains(lookups, n.Field) {
				d.backOffice[n] = &pb.CustomerMatch{Customers: strings.Fields(answer)}
			}
		}
		theirs, doubts, err := d.find(meanings)
		var erased list
		for _, e := range theirs {
			erased = append(erased, e.ticket)
		}
		doubts.Customer, doubts.Names = "", nil
		if !slices.Equal(erased, c.erased) || !reflect.DeepEqual(doubts, c.doubts) || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %+v and %v, want %q, %+v and %v", name, erased, doubts, err, c.erased, c.doubts, c.err)
		}
	}
}
