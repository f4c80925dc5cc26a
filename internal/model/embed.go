package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
)

// Embedder turns texts into vectors.
type Embedder struct {
	Endpoint
	settings config.Embeddings
}

// Purpose says what a text is to a search. Some models embed the two differently.
type Purpose string

// The purposes of texts.
const (
	Query    Purpose = "query"
	Document Purpose = "document"
)

const voyage = "voyage"

// NewEmbedder returns the embedder that the settings describe. getenv finds its key.
func NewEmbedder(s config.Embeddings, getenv func(name string) string) (*Embedder, error) {
	switch s.Provider {
	case voyage:
		s.KeyEnv, s.Model = cmp.Or(s.KeyEnv, "VOYAGE_API_KEY"), cmp.Or(s.Model, "voyage-code-4")
	case "", "openai":
		if s.URL == "" || s.Model == "" {
			return nil, errors.New("embeddings.url and embeddings.model must both be set")
		}
	default:
		return nil, fmt.Errorf(`embeddings.provider must be "openai" or "voyage", not %q`, s.Provider)
	}
	e := &Embedder{Endpoint{URL: s.URL}, s}
	if s.KeyEnv != "" {
		if e.Key = getenv(s.KeyEnv); e.Key == "" {
			return nil, fmt.Errorf("%s is not set; export the API key in it", s.KeyEnv)
		}
	}
	if e.URL == "" && strings.HasPrefix(e.Key, "al-") {
		e.URL = "https://ai.mongodb.com/v1"
	}
	e.URL = cmp.Or(e.URL, "https://api.voyageai.com/v1")
	return e, nil
}

// Identity differs between embedders whose vectors cannot be compared.
func (e *Embedder) Identity() string {
	return fmt.Sprintf("%s %d %q", e.settings.Model, e.settings.Dimensions, e.settings.DocumentPrefix)
}

type embeddingRequest struct {
	Model           string   `json:"model"`
	Input           []string `json:"input"`
	Dimensions      int      `json:"dimensions,omitempty"`
	InputType       Purpose  `json:"input_type,omitempty"`
	OutputDimension int      `json:"output_dimension,omitempty"`
}

// Embed returns one vector for each text, all of one length. What the endpoint
// finds too long is sent again in halves: first the batch, and then the text.
func (e *Embedder) Embed(ctx context.Context, texts []string, purpose Purpose) ([][]float32, error) {
	const shortestCut = 64
	vectors, err := e.request(ctx, texts, purpose)
	switch half := len(texts) / 2; {
	case !IsTooLong(err):
	case half > 0:
		if vectors, err = e.Embed(ctx, texts[:half], purpose); err != nil {
			return nil, err
		}
		rest, err := e.Embed(ctx, texts[half:], purpose)
		return append(vectors, rest...), err
	case len(texts) == 1 && len(texts[0]) > shortestCut:
		return e.Embed(ctx, []string{strings.ToValidUTF8(texts[0][:len(texts[0])/2], "")}, purpose)
	}
	return vectors, err
}

func (e *Embedder) request(ctx context.Context, texts []string, purpose Purpose) ([][]float32, error) {
	s := e.settings
	request := embeddingRequest{Model: s.Model, Dimensions: s.Dimensions}
	if s.Provider == voyage {
		request = embeddingRequest{Model: s.Model, InputType: purpose, OutputDimension: s.Dimensions}
	}
	prefix := s.DocumentPrefix
	if purpose == Query {
		prefix = s.QueryPrefix
	}
	for _, text := range texts {
		request.Input = append(request.Input, prefix+text)
	}
	var reply struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	if err := e.post(ctx, "/embeddings", request, &reply); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for _, item := range reply.Data {
		if item.Index >= 0 && item.Index < len(vectors) {
			vectors[item.Index] = item.Embedding
		}
	}
	for _, vector := range vectors {
		if len(vector) == 0 || len(vector) != len(vectors[0]) {
			return nil, fmt.Errorf("the reply does not hold one vector of the same length for each of the %d texts", len(texts))
		}
	}
	return vectors, nil
}
