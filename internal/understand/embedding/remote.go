package embedding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/interlock/interlock/internal/base/llm"
)

const (
	// remoteBatch is the most texts in a request, and few enough for a server
	// without a GPU to answer in time.
	remoteBatch = 32
	// remoteTimeout bounds one request.
	remoteTimeout = 30 * time.Second
	// remoteTextBytes keeps prose under the 512 tokens above which llama.cpp
	// refuses a text.
	remoteTextBytes = 1000
	// remoteAnswerBytes holds a batch of the longest vectors in use, twice over.
	remoteAnswerBytes = 8 << 20
)

// Remote embeds texts through an OpenAI-compatible endpoint. It is safe for
// concurrent use.
type Remote struct {
	client *llm.Client
	dim    atomic.Int64 // the length of the first vector received
}

// NewRemote returns a client for the API at baseURL, such as
// "http://localhost:11434/v1". The key may be empty. Nothing is read from the
// environment, so a key meant for OpenAI never goes to another server.
func NewRemote(baseURL, model, apiKey string) *Remote {
	return &Remote{client: llm.New(llm.Options{
		URL:           baseURL,
		Model:         model,
		APIKey:        apiKey,
		Timeout:       remoteTimeout,
		ResponseBytes: remoteAnswerBytes,
	})}
}

// Embed returns a unit vector for each text, all of one length. It sends the
// first 1,000 bytes of each, 32 texts to a request, and gives a request 30 s.
func (r *Remote) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, remoteBatch) {
		embedded, err := r.embedBatch(ctx, batch)
		if err != nil {
			return nil, fmt.Errorf("embeddings from model %q: %w", r.client.Model(), err)
		}
		vectors = append(vectors, embedded...)
	}
	return vectors, nil
}

func (r *Remote) embedBatch(ctx context.Context, texts []string) ([][]float32, error) {
	input := make([]string, len(texts))
	for i, text := range texts {
		input[i] = strings.ToValidUTF8(text[:min(len(text), remoteTextBytes)], "")
		if strings.TrimSpace(input[i]) == "" {
			input[i] = "." // OpenAI refuses an empty text
		}
	}
	answers, err := r.client.Embed(ctx, input)
	if err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(answers))
	for i, values := range answers {
		if vectors[i], err = r.unitVector(values); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// unitVector checks one of the server's vectors and scales it to length one.
func (r *Remote) unitVector(values []float64) ([]float32, error) {
	vector := make([]float32, len(values))
	for i, x := range values {
		vector[i] = float32(x)
	}
	if !Normalize(vector) {
		return nil, errors.New("a vector is empty, zero or not finite")
	}
	r.dim.CompareAndSwap(0, int64(len(vector)))
	if want := r.dim.Load(); int64(len(vector)) != want {
		return nil, fmt.Errorf("a vector has length %d, but earlier ones had %d", len(vector), want)
	}
	return vector, nil
}
