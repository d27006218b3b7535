package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/backtest"
	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/learned"
)

type backtestFlags struct {
	input          inputFlags
	tenant         string
	against        string
	htmlFile       string
	assumeVerified string
}

func (a *app) backtestCommand() *cobra.Command {
	var opts backtestFlags
	cmd := &cobra.Command{
		Use:   "backtest FILE --tenant NAME",
		Short: "Say what would happen to past tickets against today's records, with no effect",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.backtest(cmd.Context(), args[0], opts) },
	}
	opts.input.addTo(cmd, "")
	flags := cmd.Flags()
	flags.StringVar(&opts.tenant, "tenant", "", "the tenant that the tickets belong to; needed if there are several")
	flags.StringVar(&opts.against, "against", "", "compare with the configuration in another folder, `DIR`")
	flags.StringVar(&opts.htmlFile, "html", "", "also write the report to `FILE`, as one page with charts")
	flags.StringVar(&opts.assumeVerified, "assume-verified", "",
		"where a row doesn't say, take its requester's `FIELD` as proven: email, phone, id or any")
	flags.Lookup("assume-verified").NoOptDefVal = backtest.AnyField
	return cmd
}

func (a *app) backtest(ctx context.Context, file string, opts backtestFlags) error {
	test, err := loadBacktest(ctx, a.dir, opts)
	if err != nil {
		return err
	}
	if err := addBacktestTickets(&test, file, opts); err != nil {
		return err
	}

	bar := newProgressBar(len(test.Rows), a.json)
	report, err := test.Run(ctx, func(entry backtest.Entry) error {
		if a.json {
			if err := a.printJSON(entry); err != nil {
				return err
			}
		}
		return bar.Add(1)
	})
	if err := cmp.Or(err, bar.Close()); err != nil {
		return err
	}

	if err := a.print(object{"summary": report, "passed": report.Err() == nil}, "%s", report.Text()); err != nil {
		return err
	}
	if report.Assumed == 0 && report.Unverified > report.Tickets/2 {
		notify("Most requesters are not verified. If the export names them and just doesn't say, add --assume-verified.")
	}
	if opts.htmlFile != "" {
		if err := writePrivateFile(opts.htmlFile, report.HTML); err != nil {
			return fmt.Errorf("writing the report: %w", err)
		}
	}
	return report.Err()
}

// loadBacktest returns a test with the folder's configuration and any that --against names, but with no tickets yet.
func loadBacktest(ctx context.Context, dir string, opts backtestFlags) (backtest.Test, error) {
	setup, err := loadBacktestSetup(ctx, dir, opts.tenant)
	if err != nil {
		return backtest.Test{}, err
	}
	if opts.against == "" {
		return backtest.Test{Setup: setup}, nil
	}
	other, err := loadBacktestSetup(ctx, opts.against, setup.Tenant.Name)
	if err != nil {
		return backtest.Test{}, fmt.Errorf("--against %s: %w", opts.against, err)
	}
	if other.Name == setup.Name { // the report must tell the two folders apart
		setup.Name = setup.Config.Dir
		other.Name = other.Config.Dir
	}
	return backtest.Test{Setup: setup, Against: &other}, nil
}

func loadBacktestSetup(ctx context.Context, dir, tenantName string) (backtest.Setup, error) {
	folder, tenant, err := loadTenant(dir, tenantName)
	if err != nil {
		return backtest.Setup{}, err
	}
	// Learned skills are stored on the bus. A folder whose bus has never run has none, so don't start one for it.
	if folder.Planner != nil && busserver.Exists(folder.Settings) {
		err := withClient(ctx, folder.Settings, seal.Ops, nil, func(ops *bus.Client) (err error) {
			tenant, err = withLearnedSkills(ctx, ops, folder, tenant)
			return err
		})
		if err != nil {
			return backtest.Setup{}, fmt.Errorf("reading the learned skills: %w", err)
		}
	}
	return backtest.Setup{Name: filepath.Base(folder.Dir), Config: folder, Tenant: tenant}, nil
}

// withLearnedSkills returns the tenant with all of its active learned skills.
func withLearnedSkills(ctx context.Context, ops *bus.Client, folder *compiled.Folder, tenant *compiled.Tenant) (*compiled.Tenant, error) {
	skills, err := learned.Open(ctx, folder, ops)
	if err != nil {
		return nil, err
	}
	for intent := range tenant.Intents {
		if tenant, err = skills.WithActive(ctx, tenant, intent); err != nil {
			return nil, err
		}
	}
	return tenant, nil
}

func addBacktestTickets(test *backtest.Test, file string, opts backtestFlags) (err error) {
	test.File = filepath.Base(file)
	if test.Rows, err = opts.input.read(file); err != nil {
		return err
	}
	if opts.assumeVerified != "" {
		if test.Assumed, err = backtest.AssumeVerified(test.Rows, test.Tenant, opts.assumeVerified); err != nil {
			return err
		}
	}
	test.Messages, err = encodeRows(test.Rows)
	return err
}

// writePrivateFile creates a file that only its owner can read, as a report that quotes customers must be.
// It writes nothing if render fails.
func writePrivateFile(path string, render func(io.Writer) error) error {
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o600)
}
