package backtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/interlock/interlock/internal/ticket/outcome"
)

const (
	// noIntent stands for the intent of a ticket that was refused before it was read.
	noIntent = "(not read)"
	// A terminal gets this many changed tickets, and this many causes of each reason.
	textChanges, textCauses = 10, 4
)

// A page is text whose tab-separated cells line up.
type page struct{ *tabwriter.Writer }

func (p page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// Text writes the report for a terminal, with what needs attention last. It quotes customers as they wrote.
func (r *Report) Text() string {
	var text strings.Builder
	p := page{tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)}
	p.line("%s of %s, against today's records. Nothing was sent or changed.", quantity(r.Tickets, "ticket"), r.Tenant)
	for _, note := range r.Notes() {
		p.line("%s", note)
	}
	if r.Tickets > 0 {
		p.outcomes(r)
		p.money(r)
		p.people(r)
	}
	if r.Against != nil {
		p.changes(r)
	}
	p.faults(r)
	_ = p.Flush() // a strings.Builder never fails
	return strings.TrimSpace(text.String())
}

func (p page) outcomes(r *Report) {
	row := func(name string, counts Counts, write func(int) string) {
		cells := []string{name, write(counts.Total())}
		for _, status := range r.Occurring() {
			cells = append(cells, write(counts[status]))
		}
		p.line("  %s", strings.Join(cells, "\t"))
	}
	number := func(n int) string { return fmt.Sprint(n) }
	p.line("\nOutcomes by intent\n  intent\ttickets\t%s", strings.Join(r.Occurring(), "\t"))
	for _, intent := range r.Intents.Totals().Ranked() {
		row(cmp.Or(intent.Name, noIntent), r.Intents[intent.Name], number)
	}
	row("all", r.Statuses, number)
	row("", r.Statuses, r.Share)
}

func (p page) money(r *Report) {
	p.line("\nMoney that would have moved")
	p.flows("", r.Money)
	if len(r.Writes) > 0 {
		p.line("\nWrites, besides replies and notes")
		p.counts(r.Writes)
	}
	p.line("\nApprovals that would have been asked for: %d", r.Statuses[outcome.AwaitingApproval])
	p.counts(r.Approvals)
}

func (p page) flows(prefix string, flows []Flow) {
	if len(flows) == 0 {
		p.line("  %snone", prefix)
	}
	for _, f := range flows {
		p.line("  %s%s\t%s.%s, %s\t%s after approval, %s without", prefix, f.Total, f.Tool, f.Param, quantity(f.Calls, "call"), f.Approved, f.Unattended)
	}
}

func (p page) counts(counts Counts) {
	for _, c := range counts.Ranked() {
		p.line("  %d\t%s", c.N, c.Name)
	}
}

func (p page) people(r *Report) {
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

func (p page) changes(r *Report) {
	p.line("\nTickets that differ between %s and %s: %d", r.Name, r.Against.Name, r.Changed)
	if r.Changed == 0 {
		return
	}
	p.line("  status\t%s\t%s\tdifference", r.Name, r.Against.Name)
	for _, status := range r.Occurring() {
		here, there := r.Statuses[status], r.Against.Statuses[status]
		p.line("  %s\t%d\t%d\t%s", status, here, there, difference(here, there))
	}
	p.line("")
	for _, t := range r.Tallies() {
		p.flows("money in "+t.Name+"\t", t.Money)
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

// describe names the skill only if it has changed, and quotes a reply or a note only if nothing else has.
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

func (p page) faults(r *Report) {
	if left := r.Failed + r.Unreadable; left > 0 {
		p.line("\nRows with no outcome: %d", left)
		for _, e := range r.Skipped {
			p.line("  %s: %s", e.Label(), excerpt(e.Failure+e.Unreadable))
		}
		if left > len(r.Skipped) {
			p.line("  And %d more; --json has them all.", left-len(r.Skipped))
		}
	}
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
