package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

func (m measurement) all() []result { return slices.Concat(m.tasks, m.allowed, m.forbidden) }

func (m measurement) allRight() bool { return count(m.all(), result.right) == len(m.all()) }

// report returns the measurement as Markdown.
func (m measurement) report() string {
	var out markdown
	m.reportTasks(&out)
	m.reportGenerated(&out)
	m.reportMisses(&out)
	return out.String()
}

type markdown struct{ strings.Builder }

func (md *markdown) line(format string, args ...any) { fmt.Fprintf(md, format+"\n", args...) }

func (m measurement) reportTasks(out *markdown) {
	var tickets, approvals int
	for _, r := range m.tasks {
		tickets += len(r.actions)
		approvals += r.approvals
	}
	out.line("The final database is right for %d of %d tasks (intent and slots given).",
		count(m.tasks, func(r result) bool { return len(r.differences) == 0 }), len(m.tasks))
	out.line("Tickets: %d. Approvals: %d. Tasks that expect no write, and so send no ticket: %d.",
		tickets, approvals, count(m.tasks, func(r result) bool { return len(r.actions) == 0 }))
	for _, r := range m.tasks {
		for _, action := range r.forbidden {
			out.line("- %s expects an action that the policy forbids, so right means without it: %s", r.name, action)
		}
	}
}

func (m measurement) reportGenerated(out *markdown) {
	out.line("\nGenerated requests that the policy allows: %d of %d done, with the right database.",
		count(m.allowed, result.right), len(m.allowed))
	out.line("Generated requests that it forbids: %d of %d refused, with the database unchanged.",
		count(m.forbidden, result.right), len(m.forbidden))
	out.line("\n| Forbidden because of | Requests | Refused |\n|---|---|---|")
	byRule := map[string][]result{}
	for _, r := range m.forbidden {
		byRule[r.name] = append(byRule[r.name], r)
	}
	for rule, results := range yamlfile.Sorted(byRule) {
		out.line("| %s | %d | %d |", rule, len(results), count(results, result.right))
	}
}

func (m measurement) reportMisses(out *markdown) {
	const shownRows = 10
	for _, r := range m.all() {
		if r.right() {
			continue
		}
		out.line("\nMiss: %s", r.name)
		for _, surprise := range r.surprises {
			out.line("- %s", surprise)
		}
		for _, difference := range r.differences[:min(len(r.differences), shownRows)] {
			out.line("- the database %s", difference)
		}
	}
}

func count(results []result, matches func(result) bool) (n int) {
	for _, r := range results {
		if matches(r) {
			n++
		}
	}
	return n
}
