package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/examples"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/sqlite"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write the example shop, its data, fresh keys and a first supervisor",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, a.dir)[0]
			if err := writeShop(cmd.Context(), dir); err != nil {
				return err
			}
			return a.print(object{"dir": dir}, "Wrote the example shop to %s. Try it:\n  %s -C %[1]s run %[3]s --tenant acme",
				dir, os.Args[0], filepath.Join(dir, "tickets.jsonl"))
		},
	}
}

func writeShop(ctx context.Context, dir string) error {
	shop := examples.Shop()
	entries, _ := fs.ReadDir(shop, ".") // it is embedded
	names := []string{"data", "keys", "secrets"}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return cmp.Or(err, fmt.Errorf("%s already holds %s, and init overwrites nothing; choose a new folder", dir, name))
		}
	}
	if err := os.CopyFS(dir, shop); err != nil {
		return err
	}
	c, err := config.LoadSettings(dir)
	if err != nil {
		return err
	}
	if _, err := createKeys(c); err != nil {
		return err
	}
	seed, err := fs.ReadFile(shop, "shop.sql")
	if err := cmp.Or(err, os.Mkdir(c.Path("data"), 0o700)); err != nil {
		return err
	}
	db := sqlite.Open(c.Path("data/shop.db"), sqlite.Create)
	_, err = db.ExecContext(ctx, string(seed))
	return errors.Join(err, db.Close())
}
