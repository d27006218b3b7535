// Package interlockv1 is Interlock's wire contract, generated from the .proto files beside it.
// Ticket and Outcome are what ticket systems use. The other messages pass between Interlock's services, or are stored by them.
package interlockv1

import (
	"bytes"
	"encoding/json"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// JSON writes a message as the public contract does: on one line, with the names
// of the .proto files, and with empty strings and lists spelt out.
func JSON(m proto.Message) ([]byte, error) {
	text, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(m)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer // protojson varies its spacing on purpose
	err = json.Compact(&compact, text)
	return compact.Bytes(), err
}
