package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/examples"
	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/sqldb"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) initCommand() *cobra.Command {
	var name, dataFile string
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write an example, its data, fresh keys and a first user",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, a.dir)[0]
			example, ok := examples.All[name]
			if !ok {
				return fmt.Errorf("there is no example %q; choose one of %s", name, yamlfile.Choices(examples.All))
			}
			seeded, err := seedExample(cmd.Context(), example, dataFile)
			if err != nil {
				return err
			}
			if err := writeExample(dir, example.Files(), seeded); err != nil {
				return err
			}
			return a.print(object{"dir": dir}, "Wrote the example %s to %s. Try it:\n  %s -C %[2]s run %[4]s --tenant %[5]s",
				name, dir, os.Args[0], filepath.Join(dir, "tickets.jsonl"), example.Tenant)
		},
	}
	cmd.Flags().StringVar(&name, "example", "shop", "the example's `NAME`: "+yamlfile.Choices(examples.All))
	cmd.Flags().StringVar(&dataFile, "data", "", "the `FILE` that the retail example loads: "+examples.All["retail"].Data)
	return cmd
}

func seedExample(ctx context.Context, example examples.Example, dataFile string) (map[string][]byte, error) {
	switch {
	case example.Data == "" && dataFile != "":
		return nil, fmt.Errorf("the example %s brings its own data; remove --data, or choose another with --example", example.Name)
	case example.Data == "":
		return example.Seed(ctx, "")
	case dataFile == "":
		return nil, fmt.Errorf("the example %s needs --data, with the path of %s", example.Name, example.Data)
	}
	data, err := readData(dataFile)
	if err != nil {
		return nil, fmt.Errorf("%w; --data takes the path of %s", err, example.Data)
	}
	seeded, err := example.Seed(ctx, data)
	if sqldb.Refused(err) {
		return nil, fmt.Errorf("%s is not %s: %w", dataFile, example.Data, err)
	}
	return seeded, err
}

func readData(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit.SeedBytes+1))
	if len(data) > limit.SeedBytes {
		return "", fmt.Errorf("%s is over the limit of %d MiB", path, limit.SeedBytes>>20)
	}
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}

func writeExample(dir string, files fs.FS, seeded map[string][]byte) error {
	entries, _ := fs.ReadDir(files, ".") // it is embedded
	names := append([]string{"data", "keys", "secrets"}, slices.Sorted(maps.Keys(seeded))...)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return cmp.Or(err, fmt.Errorf("%s already holds %s, and init overwrites nothing; choose a new folder", dir, name))
		}
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	c, err := settings.Load(dir)
	if err != nil {
		return err
	}
	if _, err := createKeys(c); err != nil {
		return err
	}
	err = os.Mkdir(c.Path("data"), 0o700)
	for name, content := range seeded {
		err = cmp.Or(err, os.WriteFile(c.Path(name), content, 0o644))
	}
	return err
}
