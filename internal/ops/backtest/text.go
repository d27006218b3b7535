package backtest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/interlock/interlock/internal/ticket/outcome"
)

const (
	// noIntent stands for the intent of a ticket that was refused before it was read.
	noIntent = "(not read)"
	// The text lists this many changed tickets, and this many causes of each reason.
	textChanges = 10
	textCauses  = 4
)

// A printer writes the sections of the text report, and lines up cells that are separated by tabs.
type printer struct{ *tabwriter.Writer }

func (p printer) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// Text writes the report for a terminal, with what needs attention last. Customers' text in it is not escaped.
func (r *Report) Text() string {
	var text strings.Builder
	p := printer{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	p.line("%s of %s, against today's records. Nothing was sent or changed.", quantity(r.Tickets, "ticket"), r.Tenant)
	for _, note := range r.Notes() {
		p.line("%s", note)
	}
	if r.Tickets > 0 {
		p.outcomes(r)
		p.money(r)
		p.handOvers(r)
	}
	if r.Against != nil {
		p.changes(r)
	}
	p.skipped(r)
	p.mismatches(r)
	_ = p.Flush() // a strings.Builder never fails
	return strings.TrimSpace(text.String())
}

func (p printer) outcomes(r *Report) {
	row := func(name string, counts Counts, write func(int) string) {
		cells := []string{name, write(counts.Total())}
		for _, status := range r.StatusesSeen() {
			cells = append(cells, write(counts[status]))
		}
		p.line("  %s", strings.Join(cells, "\t"))
	}
	p.line("\nOutcomes by intent\n  intent\ttickets\t%s", strings.Join(r.StatusesSeen(), "\t"))
	for _, intent := range r.Intents.Totals().Ranked() {
		row(cmp.Or(intent.Name, noIntent), r.Intents[intent.Name], strconv.Itoa)
	}
	row("all", r.Statuses, strconv.Itoa)
	row("", r.Statuses, r.Share)
}

func (p printer) money(r *Report) {
	p.line("\nMoney that would have moved")
	p.moneyTotals("", r.Money)
	if len(r.Writes) > 0 {
		p.line("\nWrites, besides replies and notes")
		p.counts(r.Writes)
	}
	p.line("\nApprovals that would have been asked for: %d", r.Statuses[outcome.AwaitingApproval])
	p.counts(r.Approvals)
}

func (p printer) moneyTotals(prefix string, totals []MoneyTotal) {
	if len(totals) == 0 {
		p.line("  %snone", prefix)
	}
	for _, t := range totals {
		p.line("  %s%s\t%s.%s, %s\t%s after approval, %s without",
			prefix, t.Total, t.Tool, t.Param, quantity(t.Calls, "call"), t.Approved, t.Unattended)
	}
}

func (p printer) counts(counts Counts) {
	for _, c := range counts.Ranked() {
		p.line("  %d\t%s", c.N, c.Name)
	}
}

func (p printer) handOvers(r *Report) {
	reasons := r.Reasons.Totals()
	p.line("\nTickets that would have reached people: %d", reasons.Total())
	for _, reason := range reasons.Ranked() {
		p.line("  %d\t%s: %s", reason.N, reason.Name, outcome.Reason(reason.Name).Sentence())
		for _, cause := range r.Reasons[reason.Name].Top(textCauses) {
			p.line("  \t%6d  %s", cause.N, excerpt(cause.Name))
		}
	}
	if len(r.Teams) > 0 {
		p.line("\nTeams named by a rule or a skill")
		p.counts(r.Teams)
	}
}

func (p printer) changes(r *Report) {
	p.line("\nTickets that differ between %s and %s: %d", r.Name, r.Against.Name, r.Changed)
	if r.Changed == 0 {
		return
	}
	p.line("  status\t%s\t%s\tdifference", r.Name, r.Against.Name)
	for _, status := range r.StatusesSeen() {
		here, there := r.Statuses[status], r.Against.Statuses[status]
		p.line("  %s\t%d\t%d\t%s", status, here, there, difference(here, there))
	}
	p.line("")
	for _, t := range r.Tallies() {
		p.moneyTotals("money in "+t.Name+"\t", t.Money)
	}
	for _, e := range r.Changes[:min(len(r.Changes), textChanges)] {
		p.line("\n  %s: %s", e.Label(), e.Text())
		p.line("    %s\t%s\n    %s\t%s", r.Name, e.Result.describe(e.Changed), r.Against.Name, e.Against.describe(e.Changed))
	}
	if r.Changed > textChanges {
		p.line("\n  And %d more; --json has them all.", r.Changed-textChanges)
	}
}

func difference(from, to int) string {
	if from == to {
		return "0"
	}
	return fmt.Sprintf("%+d", to-from)
}

// describe puts a result on one line. It names the skill only if that has changed, and quotes the reply and the note only
// if nothing else has. Those two come last in changed, so the first entry tells.
func (r *Result) describe(changed []string) string {
	o := r.Outcome
	parts := append([]string{o.Status, o.Intent, o.Reason, excerpt(r.Cause()), o.Team, o.Priority}, r.Calls()...)
	if slices.Contains(changed, "skill") {
		parts = append(parts, o.Skill)
	}
	if len(changed) > 0 && (changed[0] == "reply" || changed[0] == "note") {
		parts = append(parts, strings.Join(strings.Fields(r.Reply+" "+r.Note), " "))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func (p printer) skipped(r *Report) {
	count := r.Failed + r.Unreadable
	if count == 0 {
		return
	}
	p.line("\nRows with no outcome: %d", count)
	for _, e := range r.Skipped {
		p.line("  %s: %s", e.Label(), excerpt(e.Failure+e.Unreadable))
	}
	if count > len(r.Skipped) {
		p.line("  And %d more; --json has them all.", count-len(r.Skipped))
	}
}

func (p printer) mismatches(r *Report) {
	if r.Checked == 0 {
		p.line("\nNo expected outcome was checked.")
		return
	}
	p.line("\nRows with the expected outcome: %d of %d", r.Checked-r.Mismatched, r.Checked)
	for _, e := range r.Mismatches {
		p.line("  %s: %s", e.Label(), e.Text())
		for _, m := range e.Mismatches {
			p.line("    %s", m)
		}
		p.line("    outcome: %s", e.Result.describe(nil))
	}
}
