// Screen measures the shipped injection screen and prints Markdown tables.
//
//	go run ./eval/screen -data DIR
//
// DIR holds screen/dev/*.jsonl and tickets/dev/*.jsonl. Leaving a trained source
// out needs a refit, which is the job of train/screen/holdout.py.
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	dir := flag.String("data", "", "the folder that holds screen/ and tickets/")
	split := flag.String("split", "dev", "the subfolder of each to read")
	flag.Parse()
	if *dir == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	data, err := load(*dir, *split)
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval/screen:", err)
		os.Exit(1)
	}
	fmt.Print(report(data))
}
