package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/interlock/interlock/internal/ops/backtest"
	"github.com/interlock/interlock/internal/ops/busserver"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/learned"
)

func (a *app) backtestCommand() *cobra.Command {
	var in input
	var tenant, against, page, verified string
	cmd := &cobra.Command{
		Use:   "backtest FILE --tenant NAME",
		Short: "Say what would happen to past tickets against today's records, with no effect",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			test, err := a.loadBacktest(cmd.Context(), tenant, against)
			if err != nil {
				return err
			}
			test.File = filepath.Base(args[0])
			if test.Rows, err = in.read(args[0]); err != nil {
				return err
			}
			if verified != "" {
				if test.Assumed, err = backtest.AssumeVerified(test.Rows, test.Tenant, verified); err != nil {
					return err
				}
			}
			if test.Messages, err = encode(test.Rows); err != nil {
				return err
			}
			return a.backtest(cmd.Context(), test, page)
		},
	}
	in.addFlags(cmd, "")
	flags := cmd.Flags()
	flags.StringVar(&tenant, "tenant", "", "the tenant that the tickets belong to; needed if there are several")
	flags.StringVar(&against, "against", "", "compare with the configuration in another folder, `DIR`")
	flags.StringVar(&page, "html", "", "also write the report to `FILE`, as one page with charts")
	flags.StringVar(&verified, "assume-verified", "", "where a row doesn't say, take its requester's `FIELD` as proven: email, phone, id or any")
	flags.Lookup("assume-verified").NoOptDefVal = backtest.AnyField
	return cmd
}

func (a *app) loadBacktest(ctx context.Context, tenant, against string) (test backtest.Test, err error) {
	if test.Setup, err = loadSetup(ctx, a.dir, tenant); err != nil || against == "" {
		return test, err
	}
	other, err := loadSetup(ctx, against, test.Tenant.Name)
	if err != nil {
		return test, fmt.Errorf("--against %s: %w", against, err)
	}
	if test.Against = &other; other.Name == test.Name {
		test.Name, other.Name = test.Config.Dir, other.Config.Dir
	}
	return test, nil
}

// loadSetup adds the active learned skills. They are on the bus, which a folder that never ran has no need to start.
func loadSetup(ctx context.Context, dir, tenant string) (backtest.Setup, error) {
	c, t, err := (&app{dir: dir}).loadTenant(tenant)
	if err != nil {
		return backtest.Setup{}, err
	}
	if c.Planner != nil && busserver.Exists(c.Settings) {
		err = withParty(ctx, c.Settings, seal.Ops, nil, func(p *bus.Client) error {
			l, err := learned.Open(ctx, c, p)
			for intent := range t.Intents {
				if err == nil {
					t, err = l.WithActive(ctx, t, intent)
				}
			}
			return err
		})
	}
	if err != nil {
		return backtest.Setup{}, fmt.Errorf("reading the learned skills: %w", err)
	}
	return backtest.Setup{Name: filepath.Base(c.Dir), Config: c, Tenant: t}, nil
}

func (a *app) backtest(ctx context.Context, test backtest.Test, page string) error {
	bar := progressOf(len(test.Rows), a.json)
	report, err := test.Run(ctx, func(e backtest.Entry) (err error) {
		if a.json {
			err = a.printJSON(e)
		}
		return cmp.Or(err, bar.Add(1))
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
	if page != "" {
		var html bytes.Buffer
		if err := report.HTML(&html); err != nil {
			return err
		}
		if err := os.WriteFile(page, html.Bytes(), 0o600); err != nil { // it quotes customers
			return err
		}
	}
	return report.Err()
}
