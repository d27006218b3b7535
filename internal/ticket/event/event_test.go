package event_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/ticket/event"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

func TestAStopsCauseIsPersonalData(t *testing.T) {
	header := &pb.Header{Tenant: "acme", TicketId: "T-1", Requester: &pb.Requester{Email: "claimed@example.com", Id: "proven", Verified: "id"}}
	e, err := event.Stop(outcome.Stopf(outcome.NotMet, "no order 1001\xff")).About(header)
	if err != nil {
		t.Fatal(err)
	}
	if e.Personal.AsMap()["cause"] != "no order 1001\uFFFD" || e.Requester != "proven" || e.Reason != "requirement_not_met" {
		t.Errorf("got %v", e)
	}
	e.Personal, e.Requester = nil, ""
	if kept := e.String(); strings.Contains(kept, "1001") || strings.Contains(kept, "example.com") {
		t.Errorf("personal data would be kept for ever: %s", kept)
	}
}

func TestAMessageIsKeptAsItsJSONReads(t *testing.T) {
	row, _ := structpb.NewStruct(map[string]any{"id": "1", "paid": true, "note": nil, "items": []any{"a", 2}})
	for _, m := range []proto.Message{
		row, (*structpb.Struct)(nil), (*pb.Requester)(nil), &pb.Read{Tool: "get", Args: &structpb.Struct{}, Rows: []*structpb.Struct{row, row}},
		&pb.Outcome{Seq: 2, Final: true, ApprovalId: new(""), Effects: []*pb.Effect{{Args: row}}, Question: &pb.Question{}},
		&pb.State{Mentions: []string{"legal"}, UntrustedSlots: map[string]*pb.SlotValues{"order": {Values: []string{"1"}}}},
		&pb.Permit{Header: &pb.Header{Mode: pb.Mode_MODE_LIVE}}, &pb.Arrival{ReceivedAt: timestamppb.Now()}, &pb.Job{BusSequence: 7},
	} {
		e, err := event.Event{Personal: event.Personal{"m": m}}.About(nil)
		if err != nil {
			t.Fatal(err)
		}
		want := &structpb.Value{}
		if err := protojson.Unmarshal([]byte(protojson.MarshalOptions{UseProtoNames: true}.Format(m)), want); err != nil {
			want = structpb.NewStructValue(&structpb.Struct{}) // Format has a word of its own for nil
		}
		if got := e.Personal.Fields["m"]; !proto.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
