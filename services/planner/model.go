package planner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/llm"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// A model is the language model under `planner` in interlock.yaml.
type model struct {
	client *llm.Client
	// parameters are the operator's, over the defaults. The client leaves out one that the operator has set to null.
	parameters map[string]any
}

// newModel returns nil if no model is configured.
func newModel(folder *compiled.Folder) (*model, error) {
	configured := folder.Planner
	if configured == nil {
		return nil, nil
	}
	key, err := configured.Key(folder.Dir)
	if err != nil {
		return nil, fmt.Errorf("reading planner.api_key: %w", err)
	}
	parameters := map[string]any{"temperature": 0, "max_completion_tokens": 4096}
	maps.Copy(parameters, configured.Parameters)
	client := llm.New(llm.Options{
		URL:           configured.URL,
		Model:         configured.Model,
		APIKey:        key,
		Timeout:       configured.RequestTimeout,
		ResponseBytes: limit.ResponseBytes,
	})
	return &model{client: client, parameters: parameters}, nil
}

func (m *model) name() string { return m.client.Model() }

// A busyError is a failure after which the same request may succeed.
type busyError struct {
	error
	retryAfter time.Duration
}

// complete returns an answer that the model finished. Not every server enforces the schema.
func (m *model) complete(ctx context.Context, messages []llm.Message, schema object) (string, error) {
	answer, err := m.client.Complete(ctx, llm.Chat{Messages: messages, SchemaName: "skill", Schema: schema, Parameters: m.parameters})
	if err != nil {
		return "", errorForStaff(err)
	}
	return answer, nil
}

// errorForStaff rewords a failed request for the tenant's staff. The server's address and its response go only to the log.
func errorForStaff(err error) error {
	if failed, ok := errors.AsType[*llm.StatusError](err); ok {
		slog.Warn("asking the model", "status", failed.Status, "answer", clip(failed.Body, faultBytes))
		reworded := fmt.Errorf("the model's server answered with status %d", failed.Status)
		if failed.Busy() {
			return &busyError{error: reworded, retryAfter: failed.RetryAfter}
		}
		return reworded
	}
	if _, cutOff := errors.AsType[*llm.CutOffError](err); cutOff || errors.Is(err, llm.ErrRefused) {
		return err
	}
	if errors.Is(err, llm.ErrMalformed) {
		return errors.New("the model's server answered with something other than a chat completion")
	}
	slog.Warn("asking the model", "error", err)
	return errors.New("the model's server could not be reached, or took too long")
}
