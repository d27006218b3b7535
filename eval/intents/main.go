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
	e := evaluation{out: os.Stdout}
	flag.StringVar(&e.dir, "data", "", "the folder that holds intents/ and tickets/")
	flag.StringVar(&e.shop, "shop", "examples/shop/tenants/acme/intents.yaml", "the shop's examples")
	endpoint := flag.String("endpoint", "", "an OpenAI-compatible API, such as http://127.0.0.1:8089/v1")
	model := flag.String("model", "", "the endpoint's embedding model")
	sets := flag.String("sets", allSets, "the sets to measure")
	tables := flag.String("tables", "accuracy,scope,shapes,shop", "the tables to print")
	flag.Parse()
	if e.dir == "" || flag.NArg() > 0 || (*endpoint == "") != (*model == "") {
		flag.Usage()
		os.Exit(2)
	}
	e.sets = strings.Split(*sets, ",")
	if *endpoint != "" {
		remote := embedding.NewRemote(*endpoint, *model, os.Getenv("EMBEDDINGS_API_KEY"))
		e.options.Embedder = &memo{embedder: remote, known: map[string][]float32{}}
	}
	if err := e.run(context.Background(), strings.Split(*tables, ",")); err != nil {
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

// A memo spares a slow endpoint the texts that it has already embedded.
type memo struct {
	embedder intent.Embedder
	known    map[string][]float32
}

func (m *memo) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	missing := slices.DeleteFunc(slices.Clone(texts), func(t string) bool { return m.known[t] != nil })
	// A batch of like lengths needs little padding.
	slices.SortStableFunc(missing, func(a, b string) int { return len(a) - len(b) })
	got, err := m.embedder.Embed(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i, text := range missing {
		m.known[text] = got[i]
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = m.known[text]
	}
	return vectors, nil
}
