package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/ticketfile"
)

// inputFlags say how to read a file of tickets.
type inputFlags struct {
	columns  []string
	encoding string
}

// addTo adds the flags to a command. The prefix tells them apart where a command reads two files.
func (f *inputFlags) addTo(cmd *cobra.Command, prefix string) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.columns, prefix+"column", nil, "`FIELD=NAME`: the column or key that holds a field, as in body=Description")
	flags.StringVar(&f.encoding, prefix+"encoding", "", "the file's encoding, such as windows-1252 (default UTF-8)")
}

// read returns every row of a file, including those that could not be read. It reports those on standard error.
func (f *inputFlags) read(path string) ([]ticketfile.Row, error) {
	options := ticketfile.Options{Columns: map[string]string{}, Encoding: f.encoding}
	for _, column := range f.columns {
		if ticketField, name, ok := strings.Cut(column, "="); ok {
			options.Columns[ticketField] = name
		} else {
			options.Columns["body"] = column
		}
	}
	rows, err := ticketfile.Read(path, options)
	if err == nil && len(rows) == 0 {
		notify("%s has no rows.", path)
	}
	for _, row := range rows {
		if row.Err != nil {
			notify("%s", describeRowError(row))
		}
	}
	return rows, err
}

func describeRowError(row ticketfile.Row) string {
	return fmt.Sprintf("%s: row %d: %v", row.Where, row.Number, row.Err)
}

// printEachRow prints one JSON object for each row, in order, with or without --json.
func (p printer) printEachRow(ctx context.Context, rows []ticketfile.Row, resultOf func(ticketfile.Row) (any, error)) error {
	bar := newProgressBar(len(rows), true)
	defer bar.Close()
	for _, row := range rows {
		result, err := resultOf(row)
		if err != nil {
			return err
		}
		if err := p.printJSON(result); err != nil {
			return err
		}
		if err := bar.Add(1); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
