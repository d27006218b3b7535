package embedding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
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
// concurrent use. It makes its one kind of request itself, because OpenAI's
// SDK would add minutes to every build.
type Remote struct {
	url, model, apiKey string
	dim                atomic.Int64 // the length of the first vector received
}

// NewRemote returns a client for the API at baseURL, such as
// "http://localhost:11434/v1". The key may be empty. Nothing is read from the
// environment, so a key meant for OpenAI never goes to another server.
func NewRemote(baseURL, model, apiKey string) *Remote {
	return &Remote{url: strings.TrimSuffix(baseURL, "/") + "/embeddings", model: model, apiKey: apiKey}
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
	var resp struct {
		Data []struct {
			Index     int64     `json:"index"`
			Embedding []float64 `json:"embedding"`
		} `json:"data"`
	}
	err := r.post(ctx, map[string]any{"model": r.model, "input": input, "encoding_format": "float"}, &resp)
	if err != nil {
		return nil, err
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

// post leaves the server's words out of its errors, since they may quote a ticket.
func (r *Remote) post(ctx context.Context, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if r.apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+r.apiKey)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the endpoint answered with status %d", response.StatusCode)
	}
	if json.NewDecoder(io.LimitReader(response.Body, remoteAnswerBytes)).Decode(answer) != nil {
		return errors.New("the answer is not a list of embeddings in JSON")
	}
	return nil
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
