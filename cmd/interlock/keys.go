package main

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/seal"
)

func (a *app) keysCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keys",
		Short: "Create the keys and bus passwords that a new user or tenant lacks",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := config.LoadSettings(a.dir)
			if err != nil {
				return err
			}
			files, err := createKeys(c)
			for _, file := range files {
				err = cmp.Or(err, a.print(object{"created": file}, "Created %s", file))
			}
			if len(files) > 0 {
				notify("Running services learn of these when they restart.")
			} else if err == nil {
				notify("Nothing is missing.")
			}
			return err
		},
	}
}

func createKeys(c *config.Config) ([]string, error) {
	names := append(slices.Clone(seal.Services), seal.Ops)
	for _, name := range slices.Sorted(maps.Keys(c.Users)) {
		names = append(names, seal.User(name))
	}
	files, err := bus.CreatePasswords(c)
	for i := 0; i < len(names) && err == nil; i++ {
		var created bool
		if created, err = seal.CreateKey(c.Dir, names[i]); created {
			files = append(files, "secrets/keys/"+names[i]+".key")
		}
	}
	return files, err
}
