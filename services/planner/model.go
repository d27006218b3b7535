package planner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/base/httpclient"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// A model is a chat endpoint in OpenAI's style.
type model struct {
	url, name, key string
	parameters     map[string]any
	client         *http.Client
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func newModel(c *compiled.Folder) (*model, error) {
	p := c.Planner
	if p == nil {
		return nil, nil
	}
	parameters := map[string]any{"temperature": 0, "max_completion_tokens": 4096}
	maps.Copy(parameters, p.Parameters)
	maps.DeleteFunc(parameters, func(_ string, v any) bool { return v == nil })
	key, err := p.Key(c.Dir)
	return &model{
		url: strings.TrimSuffix(p.URL, "/") + "/chat/completions", name: p.Model, key: key, parameters: parameters,
		client: &http.Client{Timeout: p.Patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}, err
}

// A busyError is an answer after which the same request may succeed.
type busyError struct {
	error
	pause time.Duration
}

// complete returns an answer that the model finished. Not every server holds it to the schema.
func (m *model) complete(ctx context.Context, chat []message, schema object) (string, error) {
	question := maps.Clone(m.parameters)
	question["model"], question["messages"] = m.name, chat
	question["response_format"] = object{{"type", "json_schema"}, {"json_schema", object{{"name", "skill"}, {"strict", true}, {"schema", schema}}}}
	body, err := m.post(ctx, question)
	if err != nil {
		return "", err
	}
	var answer struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct{ Content, Refusal string }
		}
	}
	if json.Unmarshal(body, &answer) != nil || len(answer.Choices) == 0 {
		return "", errors.New("the model's server answered with something other than a chat completion")
	}
	switch choice := answer.Choices[0]; {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return "", errors.New("the model refused")
	case choice.FinishReason != "stop":
		return "", fmt.Errorf("the model's answer was cut off (%.20q)", choice.FinishReason)
	default:
		return choice.Message.Content, nil
	}
}

func (m *model) post(ctx context.Context, question any) ([]byte, error) {
	body, err := json.Marshal(question)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		request.Header.Set("Authorization", "Bearer "+m.key)
	}
	// Errors reach the tenant's staff, so the server's address and words go only to the log.
	response, err := m.client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, limit.ResponseBytes))
	}
	if err != nil {
		slog.Warn("asking the model", "error", err)
		return nil, errors.New("the model's server could not be reached, or took too long")
	}
	if response.StatusCode == http.StatusOK {
		return body, nil
	}
	slog.Warn("asking the model", "status", response.StatusCode, "answer", clip(string(body), faultBytes))
	err = fmt.Errorf("the model's server answered with status %d", response.StatusCode)
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		err = &busyError{err, httpclient.RetryAfter(response.Header)}
	}
	return nil, err
}
