package embedding

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

const (
	// remoteBatch is the most texts in a request, and few enough for a server
	// without a GPU to answer in time.
	remoteBatch = 32
	// remoteTimeout bounds one request with its retry.
	remoteTimeout = 30 * time.Second
	// remoteTextBytes keeps prose under the 512 tokens above which llama.cpp
	// refuses a text.
	remoteTextBytes = 1000
)

// Remote embeds texts through an OpenAI-compatible endpoint. It is safe for
// concurrent use.
type Remote struct {
	service openai.EmbeddingService
	model   string
	dim     atomic.Int64 // the length of the first vector received
}

// NewRemote returns a client for the API at baseURL, such as
// "http://localhost:11434/v1". The key may be empty. Nothing is read from the
// environment, so a key meant for OpenAI never goes to another server.
func NewRemote(baseURL, model, apiKey string) *Remote {
	opts := []option.RequestOption{option.WithBaseURL(baseURL), option.WithMaxRetries(1)}
	if apiKey != "" {
		opts = append(opts, option.WithAPIKey(apiKey))
	}
	return &Remote{service: openai.NewEmbeddingService(opts...), model: model}
}

// Embed returns a unit vector for each text, all of one length. It sends the
// first 1,000 bytes of each, 32 texts to a request, and gives a request 30 s.
func (r *Remote) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, remoteBatch) {
		got, err := r.request(ctx, batch)
		if err != nil {
			return nil, fmt.Errorf("embeddings from model %q: %w", r.model, err)
		}
		vectors = append(vectors, got...)
	}
	return vectors, nil
}

func (r *Remote) request(ctx context.Context, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()

	input := make([]string, len(texts))
	for i, text := range texts {
		input[i] = strings.ToValidUTF8(text[:min(len(text), remoteTextBytes)], "")
		if strings.TrimSpace(input[i]) == "" {
			input[i] = "." // OpenAI refuses an empty text
		}
	}
	resp, err := r.service.New(ctx, openai.EmbeddingNewParams{
		Model:          r.model,
		Input:          openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: input},
		EncodingFormat: openai.EmbeddingNewParamsEncodingFormatFloat,
	})
	if err != nil {
		return nil, err
	}
	if resp == nil {
		return nil, errors.New("the answer is empty")
	}
	if len(resp.Data) != len(texts) {
		return nil, fmt.Errorf("got %d vectors for %d texts", len(resp.Data), len(texts))
	}

	vectors := make([][]float32, len(texts))
	for _, d := range resp.Data {
		if d.Index < 0 || d.Index >= int64(len(vectors)) || vectors[d.Index] != nil {
			return nil, fmt.Errorf("index %d is repeated or out of range", d.Index)
		}
		if vectors[d.Index], err = r.vector(d.Embedding); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// vector checks one answer and scales it to length one.
func (r *Remote) vector(values []float64) ([]float32, error) {
	v := make([]float32, len(values))
	for i, x := range values {
		v[i] = float32(x)
	}
	if !Normalize(v) {
		return nil, errors.New("a vector is empty, zero or not finite")
	}
	r.dim.CompareAndSwap(0, int64(len(v)))
	if want := r.dim.Load(); int64(len(v)) != want {
		return nil, fmt.Errorf("a vector has length %d, but earlier ones had %d", len(v), want)
	}
	return v, nil
}
