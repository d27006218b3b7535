package ingest

import (
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/interlock/interlock/internal/ticket/intake"
	"github.com/interlock/interlock/internal/ticket/outcome"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// parseTicket decodes a message from the intake in the encoding that its header names.
func parseTicket(header nats.Header, data []byte) (*pb.Ticket, *outcome.Stop) {
	return intake.Parse(data, isProtobuf(header))
}

func isProtobuf(header nats.Header) bool {
	return strings.Contains(strings.ToLower(headerValue(header, "Content-Type")), "proto")
}

// headerValue ignores the case of a header's name. Publishers expect that from HTTP, and NATS doesn't do it.
func headerValue(header nats.Header, name string) string {
	for key, values := range header {
		if strings.EqualFold(key, name) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}
