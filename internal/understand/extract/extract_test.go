package extract_test

import (
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// BenchmarkRead reads tickets of about 1 KiB, like those of `interlock bench`.
func BenchmarkRead(b *testing.B) {
	c := foldertest.Shop(b, nil)
	e, err := compiler.NewExtractor(c, c.Tenants["acme"])
	if err != nil {
		b.Fatal(err)
	}
	for _, tc := range []struct{ intent, request string }{
		{"order_not_received", "Where is my order 1000003?"},
		{"faq", "What is your return policy?"},
		{"cancel_order", "Please cancel order 1000000."},
	} {
		ticket := &pb.Accepted{
			Arrival:        &pb.Arrival{CreatedAt: timestamppb.Now(), Position: 1},
			UntrustedInput: &pb.UntrustedInput{Body: tc.request + "\n\n" + foldertest.Chatter},
			Thread:         &pb.Thread{},
		}
		read := func(b *testing.B) {
			if f, err := e.Read(b.Context(), ticket); err != nil || f.Intent != tc.intent {
				b.Fatalf("got %q, %v", f.Intent, err)
			}
		}
		read(b) // the first use learns the intents
		b.Run(tc.intent, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				read(b)
			}
		})
	}
}
