package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/busaccess"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func (a *app) keysCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keys",
		Short: "Create the keys and bus passwords that a new user or tenant lacks",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.createMissingKeys() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "rotate NAME",
		Short: "Give a service, ops or user.NAME a new key, and go on trusting what the old one signed",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return a.rotateKey(args[0]) },
	})
	return cmd
}

func (a *app) createMissingKeys() error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	files, createErr := createKeys(config)
	for _, file := range files {
		if err := a.print(object{"created": file}, "Created %s", file); err != nil {
			return cmp.Or(createErr, err)
		}
	}
	if len(files) > 0 {
		notify("Running services learn of these when they reload or restart.")
	} else if createErr == nil {
		notify("Nothing is missing.")
	}
	return createErr
}

// createKeys creates the missing bus passwords and keys, and returns the paths of the new files in the folder.
// If a key fails, it still returns the files that it has created.
func createKeys(config *settings.Settings) ([]string, error) {
	files, err := busaccess.CreatePasswords(config)
	if err != nil {
		return nil, err
	}
	for _, name := range keyNames(config) {
		created, err := seal.CreateKey(config.Dir, name)
		if created {
			files = append(files, "secrets/keys/"+name+".key")
		}
		if err != nil {
			return files, fmt.Errorf("creating the key of %s: %w", name, err)
		}
	}
	return files, nil
}

// keyNames returns the name of every key that the folder needs: those of the services, ops and the users.
func keyNames(config *settings.Settings) []string {
	names := append(slices.Clone(seal.Services), seal.Ops)
	for name := range yamlfile.Sorted(config.Users) {
		names = append(names, seal.User(name))
	}
	return names
}

func (a *app) rotateKey(name string) error {
	config, err := settings.Load(a.dir)
	if err != nil {
		return err
	}
	if known := keyNames(config); !slices.Contains(known, name) {
		return fmt.Errorf("there is no key %q; choose one of %s", name, strings.Join(known, ", "))
	}
	retiredFile, err := seal.RotateKey(config.Dir, name)
	if err != nil {
		return fmt.Errorf("rotating the key of %s: %w", name, err)
	}
	return a.print(object{"rotated": name, "retired": retiredFile},
		"%s has a new key, which it uses after a reload or restart. Only after that, move %s out of keys/ to distrust the old one. "+
			"Keep that file with your older backups, which can't be restored without it.", name, retiredFile)
}
