package llm

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"
)

// A Role says who wrote a message.
type Role int

// The zero Role is User, so that no text becomes a system prompt by omission.
const (
	User Role = iota
	System
	Assistant
)

// A Message is one turn of a chat.
type Message struct {
	Role Role
	Text string
}

// A Chat asks the model for one answer in JSON.
type Chat struct {
	Messages []Message
	// Schema is the answer's JSON schema, as any value that encodes to it. The API requires a SchemaName.
	SchemaName string
	Schema     any
	// Parameters are further fields of the request, such as temperature. One whose value is nil is left out.
	// They can't replace the model, the messages or the schema.
	Parameters map[string]any
}

// ErrRefused means that the model, or a filter in front of it, declined to answer.
var ErrRefused = errors.New("the model refused")

// A CutOffError means that the model stopped before the end of its answer.
type CutOffError struct {
	// Reason is the server's finish_reason, such as "length".
	Reason string
}

func (e *CutOffError) Error() string {
	return fmt.Sprintf("the model's answer was cut off (%.20q)", e.Reason)
}

// Complete returns an answer that the model finished. Not every server enforces the schema, so the caller must check the answer.
func (c *Client) Complete(ctx context.Context, chat Chat) (string, error) {
	var body []byte
	service := openai.NewChatCompletionService(c.options...)
	if _, err := service.New(ctx, c.chatParams(chat), option.WithResponseBodyInto(&body)); err != nil {
		return "", err
	}
	var completion struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct{ Content, Refusal string }
		}
	}
	if err := decode(body, &completion); err != nil {
		return "", err
	}
	if len(completion.Choices) == 0 {
		return "", ErrMalformed
	}
	choice := completion.Choices[0]
	if choice.Message.Refusal != "" || choice.FinishReason == "content_filter" {
		return "", ErrRefused
	}
	if choice.FinishReason != "stop" {
		return "", &CutOffError{Reason: choice.FinishReason}
	}
	return choice.Message.Content, nil
}

func (c *Client) chatParams(chat Chat) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: c.model}
	for _, message := range chat.Messages {
		params.Messages = append(params.Messages, message.param())
	}
	params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
		JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: chat.SchemaName, Strict: openai.Bool(true), Schema: chat.Schema},
	}
	extra := maps.Clone(chat.Parameters)
	maps.DeleteFunc(extra, func(name string, value any) bool {
		return value == nil || name == "model" || name == "messages" || name == "response_format"
	})
	params.SetExtraFields(extra)
	return params
}

func (m Message) param() openai.ChatCompletionMessageParamUnion {
	switch m.Role {
	case System:
		return openai.SystemMessage(m.Text)
	case Assistant:
		return openai.AssistantMessage(m.Text)
	default:
		return openai.UserMessage(m.Text)
	}
}
