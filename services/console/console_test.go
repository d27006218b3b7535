package console

import (
	"net"
	"reflect"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

var noon = time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)

func TestSessionsEnd(t *testing.T) {
	all := newSessions(noon)
	others := all.begin(&session{user: "lia"}, noon)
	first := all.begin(&session{user: "sam"}, noon)
	if all.find(first, noon.Add(limit.SessionLifetime-time.Second)) == nil || all.find(first, noon.Add(limit.SessionLifetime)) != nil || all.find("", noon) != nil {
		t.Error("a session doesn't last exactly its time")
	}
	for range limit.SessionsPerUser {
		all.begin(&session{user: "sam"}, noon.Add(time.Second))
	}
	if all.find(first, noon) != nil || all.find(others, noon) == nil {
		t.Error("one session too many must end that user's oldest, and nobody else's")
	}
}

func TestALinkIsGoodOnceAndBriefly(t *testing.T) {
	all := newSessions(noon)
	for _, c := range []struct {
		name, signature string
		issued, now     time.Duration
		want            bool
	}{
		{"fresh", "a", time.Second, time.Minute, true},
		{"used", "a", time.Second, limit.SignInTimeout, false},
		{"used and forgotten", "a", time.Second, 2 * limit.SignInTimeout, false},
		{"from before a restart", "b", -time.Second, time.Second, false},
		{"from the future", "c", time.Hour, 0, false},
	} {
		if got := all.useLink([]byte(c.signature), noon.Add(c.issued), noon.Add(c.now)); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}

func TestARedirectStaysOnTheConsole(t *testing.T) {
	for next, want := range map[string]string{
		"/t/acme/ticket?id=..": "/t/acme/ticket?id=..", "": "/", "//a.test": "/", "https://a.test/t/": "/",
		`/t/../\a.test`: "/", "/t/%2e%2e//a.test": "/", "/t/\n": "/",
	} {
		if got := localPath(next); got != want {
			t.Errorf("%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestPlainHTTPStaysOnLoopback(t *testing.T) {
	everywhere := &net.TCPAddr{IP: net.IPv4zero, Port: 7400}
	if _, err := baseURL("", everywhere); err == nil {
		t.Error("the console would listen on every interface without a proxy")
	}
	base, err := baseURL("https://Console.test", everywhere)
	if err != nil {
		t.Fatal(err)
	}
	c := &console{base: base}
	for host, want := range map[string]bool{"console.test": true, "localhost:9": true, "[::1]:9": true, "console.test.a.test": false, "127.0.0.1.a.test": false, "": false} {
		if c.answersTo(host) != want {
			t.Errorf("answering to %q: want %t", host, want)
		}
	}
	if name := c.cookieName(sessionCookie); name != "__Host-interlock_session" {
		t.Errorf("behind TLS the cookie is %s", name)
	}
}

func TestDaysAreTheTenantsAcrossAChangeOfClocks(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York") // its 8 March has 23 hours
	if err != nil {
		t.Fatal(err)
	}
	week := periodNamed("7d")
	tally := func(day, hour int, status string, n int64) *pb.Tally {
		return &pb.Tally{Hour: timestamppb.New(time.Date(2026, 3, day, hour, 0, 0, 0, zone)), Status: status, Tickets: n}
	}
	c := newChart(week, week.starts(noon.In(zone)), []*pb.Tally{tally(8, 0, "resolved", 2), tally(8, 23, "escalated", 2), tally(9, 0, "resolved", 1)})
	want := []column{
		{"8 Mar", "8 Mar\nResolved: 2\nHanded over: 2", []block{{"resolved", 50, 50}, {"escalated", 0, 50}}},
		{"9 Mar", "9 Mar\nResolved: 1", []block{{"resolved", 75, 25}}},
	}
	if !reflect.DeepEqual(c.Columns[5:], want) || c.Share("resolved") != 60 {
		t.Errorf("got %+v", c)
	}
}
