package llm

import (
	"context"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

// Embed returns the model's vector for each text, in the order of the texts. It doesn't check the vectors' lengths or values.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float64, error) {
	params := openai.EmbeddingNewParams{
		Model:          c.model,
		Input:          openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts},
		EncodingFormat: openai.EmbeddingNewParamsEncodingFormatFloat,
	}
	var body []byte
	service := openai.NewEmbeddingService(c.options...)
	if _, err := service.New(ctx, params, option.WithResponseBodyInto(&body)); err != nil {
		return nil, err
	}
	var list struct {
		Data []struct {
			Index     int
			Embedding []float64
		}
	}
	if err := decode(body, &list); err != nil {
		return nil, err
	}
	if len(list.Data) != len(texts) {
		return nil, fmt.Errorf("got %d vectors for %d texts", len(list.Data), len(texts))
	}
	// A server may list the vectors in any order.
	vectors := make([][]float64, len(texts))
	placed := make([]bool, len(texts))
	for _, item := range list.Data {
		if item.Index < 0 || item.Index >= len(texts) || placed[item.Index] {
			return nil, fmt.Errorf("index %d is repeated or out of range", item.Index)
		}
		vectors[item.Index] = item.Embedding
		placed[item.Index] = true
	}
	return vectors, nil
}
