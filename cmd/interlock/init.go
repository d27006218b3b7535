package main

import (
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
			dir := a.dir
			if len(args) > 0 {
				dir = args[0]
			}
			return a.initFolder(cmd.Context(), dir, name, dataFile)
		},
	}
	cmd.Flags().StringVar(&name, "example", "shop", "the example's `NAME`: "+yamlfile.Choices(examples.All))
	cmd.Flags().StringVar(&dataFile, "data", "", "the `FILE` that the retail example loads: "+examples.All["retail"].Data)
	return cmd
}

func (a *app) initFolder(ctx context.Context, dir, name, dataFile string) error {
	example, ok := examples.All[name]
	if !ok {
		return fmt.Errorf("there is no example %q; choose one of %s", name, yamlfile.Choices(examples.All))
	}
	seeded, err := seedExample(ctx, example, dataFile)
	if err != nil {
		return err
	}
	if err := writeExample(dir, example.Files(), seeded); err != nil {
		return err
	}
	nextCommand := fmt.Sprintf("%s -C %s run %s --tenant %s", os.Args[0], dir, filepath.Join(dir, "tickets.jsonl"), example.Tenant)
	return a.print(object{"dir": dir}, "Wrote the example %s to %s. Try it:\n  %s", name, dir, nextCommand)
}

// seedExample returns the example's generated files, such as its database, by their paths in the folder.
func seedExample(ctx context.Context, example examples.Example, dataFile string) (map[string][]byte, error) {
	if example.Data == "" {
		if dataFile != "" {
			return nil, fmt.Errorf("the example %s brings its own data; remove --data, or choose another with --example", example.Name)
		}
		return example.Seed(ctx, "")
	}
	if dataFile == "" {
		return nil, fmt.Errorf("the example %s needs --data, with the path of %s", example.Name, example.Data)
	}
	data, err := readDataFile(dataFile)
	if err != nil {
		return nil, fmt.Errorf("%w; --data takes the path of %s", err, example.Data)
	}
	seeded, err := example.Seed(ctx, data)
	if sqldb.Refused(err) {
		return nil, fmt.Errorf("%s is not %s: %w", dataFile, example.Data, err)
	}
	return seeded, err
}

// readDataFile returns a file's text without a byte order mark.
func readDataFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit.SeedBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit.SeedBytes {
		return "", fmt.Errorf("%s is over the limit of %d MiB", path, limit.SeedBytes>>20)
	}
	return strings.TrimPrefix(string(data), "\uFEFF"), nil
}

// writeExample makes dir an operator's folder, with an example's files, fresh keys and the seeded files.
func writeExample(dir string, files fs.FS, seeded map[string][]byte) error {
	if err := refuseToOverwrite(dir, files, seeded); err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return fmt.Errorf("copying the example: %w", err)
	}
	config, err := settings.Load(dir)
	if err != nil {
		return err
	}
	if _, err := createKeys(config); err != nil {
		return err
	}
	if err := os.Mkdir(config.Path("data"), 0o700); err != nil {
		return fmt.Errorf("creating the data directory: %w", err)
	}
	for name, content := range seeded {
		if err := os.WriteFile(config.Path(name), content, 0o644); err != nil {
			return fmt.Errorf("writing the example's data: %w", err)
		}
	}
	return nil
}

// refuseToOverwrite fails if dir already holds anything that writeExample would write.
func refuseToOverwrite(dir string, files fs.FS, seeded map[string][]byte) error {
	names := append([]string{"data", "keys", "secrets"}, slices.Sorted(maps.Keys(seeded))...)
	entries, _ := fs.ReadDir(files, ".") // reading embedded files can't fail
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, name := range names {
		_, err := os.Lstat(filepath.Join(dir, name))
		if err == nil {
			return fmt.Errorf("%s already holds %s, and init overwrites nothing; choose a new folder", dir, name)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("looking for existing files: %w", err)
		}
	}
	return nil
}
