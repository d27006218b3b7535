package intake

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// accepted maps a message to the ticket that it gives.
var accepted = map[string]string{
	`{"id":"T","body":"hi","tenant":"loja","extra":[1]}`:                       `{"id":"T","body":"hi","requester":{}}`,
	`{"id":9007199254740993,"body":"hi","requester":{"id":7,"verified":"id"}}`: `{"id":"9007199254740993","body":"hi","requester":{"id":"7","verified":"id"}}`,
	`{"id":"T","body":"hi","subject":null,"requester":{"verified":false}}`:     `{"id":"T","body":"hi","requester":{}}`,
	`{"id":"T","body":"a\u0000b` + "\xff" + `"}`:                               `{"id":"T","body":"ab\ufffd","requester":{}}`,
	`{"id":"T","body":"hi","requester":{"email":" Ana.\u212a@Example.com "}}`:  `{"id":"T","body":"hi","requester":{"email":"ana.\u212a@example.com"}}`,
	`{"id":"T","body":"hi","created_at":"2026-01-31T09:00:00-03:00"}`:          `{"id":"T","body":"hi","requester":{},"created_at":"2026-01-31T12:00:00Z"}`,
}

func TestParseNormalises(t *testing.T) {
	for message, ticket := range accepted {
		want := &pb.Ticket{}
		if err := protojson.Unmarshal([]byte(ticket), want); err != nil {
			t.Fatal(err)
		}
		if got, stop := Parse([]byte(message), false); stop != nil || !proto.Equal(got, want) {
			t.Errorf("%s: got %v, %v", message, got, stop)
		}
	}
}

func TestParseNamesTheCauseAndKeepsAUsableID(t *testing.T) {
	with := func(more string) string { return `{"id":"T","body":"hi",` + more + "}" }
	text := func(n int) string { return `"` + strings.Repeat("a", n) + `"` }
	for _, c := range []struct{ message, id, want string }{
		{"", "", "malformed: broken JSON"},
		{`{"id":"T","body":"hi"} {}`, "", "malformed: broken JSON"},
		{`[{"id":"T"}]`, "", "malformed: a ticket is one JSON object"},
		{"null", "", "missing_id"},
		{`{"id":" ","body":"hi"}`, " ", "missing_id"},
		{`{"id":"a\nb","body":"hi"}`, "", "malformed: id holds a control character"},
		{"{\"id\":\"T\xff\",\"body\":\"hi\"}", "", "malformed: id holds"},
		{`{"id":"T","body":" \u0000\n"}`, "T", "missing_body"},
		{`{"body":7,"id":"T"}`, "T", "malformed: body can't be a JSON number"},
		{`{"body":"hi","id":` + text(limit.NameBytes+1) + "}", "", "too_large: id is over"},
		{`{"id":"T","body":` + text(limit.BodyBytes+1) + "}", "T", "too_large: the body is over 256 KiB"},
		{with(`"html_part":` + text(limit.BodyBytes-1)), "T", "too_large: the body is over 256 KiB"},
		{`{"id":"T","body":"","html_part":" "}`, "T", "missing_body"},
		{`{"id":"T","html_part":"\u0000"}`, "T", "missing_body"},
		{with(`"subject":` + text(limit.SubjectBytes+1)), "T", "too_large: the subject"},
		{with(`"requester":{"email":"a@example.com","verified":true}`), "T", "malformed: requester.verified"},
		{with(`"requester":{"email":"a@example.com","verified":"id"}`), "T", "malformed: requester.verified"},
		{with(`"requester":{"email":"a\u0000@example.com"}`), "T", "malformed: requester.email"},
		{with(`"created_at":"yesterday"`), "T", "malformed: created_at"},
		{with(`"created_at":"0000-01-01T00:00:00Z"`), "T", "malformed: created_at"},
	} {
		got, stop := Parse([]byte(c.message), false)
		if stop == nil || !strings.HasPrefix(stop.Error(), c.want) || !proto.Equal(got, &pb.Ticket{Id: c.id}) {
			t.Errorf("%.80q: got id %q and %v, want %q and %q", c.message, got.Id, stop, c.id, c.want)
		}
	}
}

// The digests are those that releases without html_part have stored for the same mails.
func TestAMailHasOneDigestWhetherItsPartsAreJoinedOrNot(t *testing.T) {
	for _, c := range []struct{ plain, html, joined, digest string }{
		{"Hi", "", "Hi", "73a26dc1a87e405f"},
		{"Hi", "<p>Hi</p>", "Hi\n\n<!-- text/html -->\n<p>Hi</p>", "6d4acc8a0cc15c67"},
		{"", "<p>Hi</p>", "<p>Hi</p>", "dc3e4fbbb9dc7411"},
		{"", "caf&eacute;", "\n\n<!-- text/html -->\ncaf&eacute;", "c210e8498da8fa3c"},
		{"", "<\x00p\x00>\x00Hi", "\n\n<!-- text/html -->\n<p>Hi", "d624eb52dddb6727"},
		{"Hi", "\x00", "Hi\n\n<!-- text/html -->\n", "1eac10379b74e814"},
	} {
		for _, sent := range []*pb.Ticket{{Id: "T", Body: c.plain, HtmlPart: c.html}, {Id: "T", Body: c.joined}} {
			data, err := pb.JSON(sent)
			if err != nil {
				t.Fatal(err)
			}
			ticket, stop := Parse(data, false)
			if stop != nil {
				t.Fatalf("%v: %v", sent, stop)
			}
			if got := fmt.Sprintf("%x", Digest(ticket)[:8]); got != c.digest {
				t.Errorf("%v has the digest %s, want %s", sent, got, c.digest)
			}
		}
	}
}

// FuzzParse checks that whatever arrives, what ingest goes on to store and publish can be encoded.
func FuzzParse(f *testing.F) {
	for message := range accepted {
		f.Add([]byte(message), false)
	}
	f.Add([]byte("\x0a\x01T\x2a\x02hi"), true)
	f.Add([]byte("\x0a\x01\xff"), true)
	f.Fuzz(func(t *testing.T, data []byte, protobuf bool) {
		ticket, stop := Parse(data, protobuf)
		wire, err := proto.Marshal(ticket)
		if err != nil {
			t.Fatal(err)
		}
		if stop != nil {
			if _, err := pb.JSON(stop.Outcome(outcome.Rejected)); err != nil {
				t.Fatal(err)
			}
		} else if again, stop := Parse(wire, true); stop != nil || !proto.Equal(again, ticket) {
			t.Errorf("%v reads back as %v, %v", ticket, again, stop)
		}
	})
}
