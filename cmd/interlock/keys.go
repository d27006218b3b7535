package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/busaccess"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) keysCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keys",
		Short: "Create the keys and bus passwords that a new user or tenant lacks",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			files, err := createKeys(c)
			for _, file := range files {
				err = cmp.Or(err, a.print(object{"created": file}, "Created %s", file))
			}
			if len(files) > 0 {
				notify("Running services learn of these when they reload or restart.")
			} else if err == nil {
				notify("Nothing is missing.")
			}
			return err
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "rotate NAME",
		Short: "Give a service, ops or user.NAME a new key, and go on trusting what the old one signed",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			c, err := settings.Load(a.dir)
			if err != nil {
				return err
			}
			if !slices.Contains(keyNames(c), args[0]) {
				return fmt.Errorf("there is no key %q; choose one of %s", args[0], strings.Join(keyNames(c), ", "))
			}
			retired, err := seal.RotateKey(c.Dir, args[0])
			if err != nil {
				return err
			}
			return a.print(object{"rotated": args[0], "retired": retired},
				"%s has a new key, which it uses after a reload or restart. Only after that, move %s out of keys/ to distrust the old one. "+
					"Keep that file with your older backups, which can't be restored without it.", args[0], retired)
		},
	})
	return cmd
}

func keyNames(c *settings.Settings) []string {
	names := append(slices.Clone(seal.Services), seal.Ops)
	for _, name := range slices.Sorted(maps.Keys(c.Users)) {
		names = append(names, seal.User(name))
	}
	return names
}

func createKeys(c *settings.Settings) ([]string, error) {
	names := keyNames(c)
	files, err := busaccess.CreatePasswords(c)
	for i := 0; i < len(names) && err == nil; i++ {
		var created bool
		if created, err = seal.CreateKey(c.Dir, names[i]); created {
			files = append(files, "secrets/keys/"+names[i]+".key")
		}
	}
	return files, err
}
