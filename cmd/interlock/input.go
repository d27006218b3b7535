package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/ticketfile"
)

// An input holds the flags that say how to read a file of tickets.
type input struct {
	columns  []string
	encoding string
}

func (in *input) addFlags(cmd *cobra.Command, prefix string) {
	cmd.Flags().StringArrayVar(&in.columns, prefix+"column", nil, "`FIELD=NAME`: the column or key that holds a field, as in body=Description")
	cmd.Flags().StringVar(&in.encoding, prefix+"encoding", "", "the file's encoding, such as windows-1252 (default UTF-8)")
}

// read returns every row, and reports the bad ones by number.
func (in *input) read(path string) ([]ticketfile.Row, error) {
	options := ticketfile.Options{Columns: map[string]string{}, Encoding: in.encoding}
	for _, column := range in.columns {
		field, name, ok := strings.Cut(column, "=")
		if !ok {
			field, name = "body", column
		}
		options.Columns[field] = name
	}
	rows, err := ticketfile.Read(path, options)
	if err == nil && len(rows) == 0 {
		notify("%s has no rows.", path)
	}
	for _, row := range rows {
		if row.Err != nil {
			notify("%s", rowProblem(row))
		}
	}
	return rows, err
}

// rowProblem is empty for a row that was read.
func rowProblem(row ticketfile.Row) string {
	if row.Err == nil {
		return ""
	}
	return fmt.Sprintf("%s: row %d: %v", row.Where, row.Number, row.Err)
}

// printEach prints one JSON object for each row, in order.
func (p printer) printEach(cmd *cobra.Command, rows []ticketfile.Row, judge func(ticketfile.Row) (any, error)) error {
	bar := progress(len(rows))
	defer bar.Close()
	for _, row := range rows {
		result, err := judge(row)
		if err == nil {
			err = p.printJSON(result)
		}
		if err := cmp.Or(err, bar.Add(1), cmd.Context().Err()); err != nil {
			return err
		}
	}
	return nil
}
