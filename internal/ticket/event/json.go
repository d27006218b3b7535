package event

import (
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
)

// toJSONValue converts a value as if it were written as JSON and read back.
func toJSONValue(v any) (*structpb.Value, error) {
	switch v := v.(type) {
	case string:
		return structpb.NewStringValue(strings.ToValidUTF8(v, "\uFFFD")), nil
	case proto.Message:
		if simple := simpleMessage(v.ProtoReflect()); simple != nil {
			return simple, nil
		}
		text, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(v)
		if err != nil {
			return nil, err
		}
		out := &structpb.Value{}
		return out, protojson.Unmarshal(text, out)
	default:
		return structpb.NewValue(v)
	}
}

// simpleMessage converts a message directly, which is quicker than writing and parsing its JSON.
// It returns nil if any part has a special form in JSON, as a timestamp, an enum or an int64 does.
func simpleMessage(m protoreflect.Message) *structpb.Value {
	if s, ok := m.Interface().(*structpb.Struct); ok && s != nil {
		return structpb.NewStructValue(s)
	}
	if m.Descriptor().ParentFile().Package() == "google.protobuf" {
		return nil
	}
	fields := map[string]*structpb.Value{}
	simple := true
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		convert := simpleValue
		if field.IsList() {
			convert = simpleList
		}
		converted := convert(v)
		fields[field.TextName()] = converted
		simple = converted != nil
		return simple
	})
	if !simple {
		return nil
	}
	return structpb.NewStructValue(&structpb.Struct{Fields: fields})
}

func simpleList(v protoreflect.Value) *structpb.Value {
	items := make([]*structpb.Value, v.List().Len())
	for i := range items {
		items[i] = simpleValue(v.List().Get(i))
		if items[i] == nil {
			return nil
		}
	}
	return structpb.NewListValue(&structpb.ListValue{Values: items})
}

func simpleValue(v protoreflect.Value) *structpb.Value {
	switch v := v.Interface().(type) {
	case string:
		return structpb.NewStringValue(v)
	case bool:
		return structpb.NewBoolValue(v)
	case uint32:
		return structpb.NewNumberValue(float64(v))
	case protoreflect.Message:
		return simpleMessage(v)
	default:
		return nil
	}
}
