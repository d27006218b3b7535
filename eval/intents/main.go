// Intents measures the intent classifier and prints Markdown tables.
//
//	go run ./eval/intents -data DIR [-endpoint URL -model NAME]
//
// DIR holds intents/SET/{train,dev}.jsonl and tickets/dev/*.jsonl. The endpoint's
// key, if it needs one, is read from EMBEDDINGS_API_KEY.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/understand/embedding"
	"github.com/interlock/interlock/internal/understand/intent"
)

const allSets = "banking77,clinc150,abcd-humanfirst,bitext,hint3-curekart,hint3-powerplay11,hint3-sofmattress"

// An evaluation is what the flags chose.
type evaluation struct {
	dir, shop string
	sets      []string
	options   intent.Options
	out       io.Writer
}

func main() {
	eval := evaluation{out: os.Stdout}
	flag.StringVar(&eval.dir, "data", "", "the folder that holds intents/ and tickets/")
	flag.StringVar(&eval.shop, "shop", "examples/shop/tenants/acme/intents.yaml", "the shop's examples")
	endpoint := flag.String("endpoint", "", "an OpenAI-compatible API, such as http://127.0.0.1:8089/v1")
	model := flag.String("model", "", "the endpoint's embedding model")
	sets := flag.String("sets", allSets, "the sets to measure")
	tables := flag.String("tables", "accuracy,scope,shapes,shop", "the tables to print")
	flag.Parse()
	if eval.dir == "" || flag.NArg() > 0 || (*endpoint == "") != (*model == "") {
		flag.Usage()
		os.Exit(2)
	}
	eval.sets = strings.Split(*sets, ",")
	if *endpoint != "" {
		remote := embedding.NewRemote(*endpoint, *model, os.Getenv("EMBEDDINGS_API_KEY"))
		eval.options.Embedder = &cachingEmbedder{embedder: remote, known: map[string][]float32{}}
	}
	if err := eval.run(context.Background(), strings.Split(*tables, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "eval/intents:", err)
		os.Exit(1)
	}
}

func (e evaluation) run(ctx context.Context, tables []string) error {
	printers := map[string]func(context.Context, []set) error{
		"accuracy": e.accuracy, "scope": e.scope, "shapes": e.shapes, "shop": e.shopTable,
	}
	sets, err := loadSets(e.dir, e.sets)
	if err != nil {
		return err
	}
	for _, name := range tables {
		if printers[name] == nil {
			return fmt.Errorf("there is no table %q", name)
		}
		if err := printers[name](ctx, sets); err != nil {
			return err
		}
	}
	return nil
}

func (e evaluation) header(title string, columns ...string) {
	fmt.Fprintf(e.out, "\n%s\n\n", title)
	e.row(columns...)
	fmt.Fprintln(e.out, "|"+strings.Repeat("---|", len(columns)))
}

func (e evaluation) row(cells ...string) {
	fmt.Fprintln(e.out, "| "+strings.Join(cells, " | ")+" |")
}

// A cachingEmbedder asks a slow endpoint only for the texts that it has not embedded yet.
type cachingEmbedder struct {
	embedder intent.Embedder
	known    map[string][]float32
}

func (c *cachingEmbedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	missing := slices.DeleteFunc(slices.Clone(texts), func(t string) bool { return c.known[t] != nil })
	// A batch of similar lengths needs little padding.
	slices.SortStableFunc(missing, func(a, b string) int { return len(a) - len(b) })
	got, err := c.embedder.Embed(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i, text := range missing {
		c.known[text] = got[i]
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = c.known[text]
	}
	return vectors, nil
}
