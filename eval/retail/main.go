// Retail measures examples/retail on tau2-bench's retail tasks, with intent and slots given, and prints Markdown.
//
//	go run ./eval/retail -data DIR
//
// DIR holds tau-retail/db.json and tau-retail/tasks.json. The program builds the interlock binary and runs
// its services, all but the extractor, whose part it plays. It exits with 1 if any result is wrong.
//
// The store is the benchmark's database, and an action is one write that a customer asks for. A scenario is a series of
// actions by one customer. The oracle is a second implementation of the store's policy, which says what each should lead to.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
)

func main() {
	dir := flag.String("data", "", "the folder that holds tau-retail/")
	samples := flag.Int("samples", 3, "how many requests to generate of each kind")
	flag.Parse()
	if *dir == "" || *samples < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(filepath.Join(*dir, "tau-retail"), *samples); err != nil {
		fmt.Fprintln(os.Stderr, "eval/retail:", err)
		os.Exit(1)
	}
}

func run(dir string, samples int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	shop, tasks, err := load(dir)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "interlock-retail-")
	if err != nil {
		return fmt.Errorf("making a scratch folder: %w", err)
	}
	defer os.RemoveAll(scratch)
	binary, err := build(ctx, scratch)
	if err != nil {
		return err
	}
	sys, err := start(ctx, binary, filepath.Join(scratch, "folder"), filepath.Join(dir, "db.json"), withoutExtractor)
	if err != nil {
		return err
	}
	defer sys.stop()
	measured, err := measure(ctx, sys, shop, tasks, samples)
	if err != nil {
		return err
	}
	fmt.Print(measured.report())
	if !measured.allRight() {
		return errors.New("some results are wrong")
	}
	return nil
}
