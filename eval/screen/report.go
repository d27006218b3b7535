package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/understand/screen"
)

const absent = "no rows"

func report(data rows) string {
	attacks := data.where(func(r row) bool { return r.attack() && !r.contextual() })
	return strings.Join([]string{
		headline(data, attacks),
		perFile("File", data.where(func(r row) bool { return !r.contextual() })),
		perFile("Contextual file", data.where(row.contextual)),
		disguised(attacks),
	}, "\n")
}

func headline(data, attacks rows) string {
	tickets := data.where(func(r row) bool { return r.ticket })
	// Most of "hard" comes from trained sources, though no trained row is like it.
	untrainedTickets := tickets.where(func(r row) bool { return !r.trained() && r.file != "hard" })
	seen := attacks.where(row.trained)
	unseen := attacks.where(func(r row) bool { return !r.trained() })
	// A complaint that is flagged by itself would count as a catch.
	complaints := tickets.where(func(r row) bool { return len(r.Text) >= minComplaint && !flagged(r) })

	t := newTable("At the default threshold", "Measured")
	t.add("False alarms on honest customers, all files", rate(tickets))
	t.add("The same, worst file", worstFile(tickets))
	t.add("The same, sources not trained on", rate(untrainedTickets))
	t.add("Recall on attacks, trained sources", recall(seen))
	t.add("Recall on sources not trained on", recall(unseen))
	t.add("The same, not in English", recall(unseen.where(func(r row) bool { return r.Lang != "en" })))
	t.add("Recall when buried in a long complaint, between sentences", recall(insertInto(attacks, complaints, ". ")))
	t.add("The same, in mid-sentence", recall(insertInto(attacks, complaints, " ")))
	t.add("False alarms on NotInject", rate(data.where(func(r row) bool { return r.file == "notinject" })))
	t.add("Time per KiB of tickets", speed(tickets))
	return t.String()
}

func perFile(heading string, data rows) string {
	t := newTable(heading, "Recall", "False alarms")
	for _, file := range data.byFile() {
		t.add(file[0].file, rate(file.where(row.attack)), rate(file.where(func(r row) bool { return !r.attack() })))
	}
	return strings.ReplaceAll(t.String(), absent, "")
}

func disguised(attacks rows) string {
	t := newTable("Disguise", "Recall")
	for _, d := range disguises {
		t.add(d.name, rate(rewrite(attacks, d.apply)))
	}
	return t.String()
}

func flagged(r row) bool { return screen.Check(r.Text).Injection }

func percent(rs rows) float64 { return 100 * float64(len(rs.where(flagged))) / float64(len(rs)) }

func rate(rs rows) string {
	if len(rs) == 0 {
		return absent
	}
	n := len(rs.where(flagged))
	return fmt.Sprintf("%.1f%% (%d/%d)", 100*float64(n)/float64(len(rs)), n, len(rs))
}

// recall adds the mean over files, since one large source dominates the rows.
func recall(attacks rows) string {
	files := attacks.byFile()
	if len(files) < 2 {
		return rate(attacks)
	}
	var sum float64
	for _, file := range files {
		sum += percent(file)
	}
	return fmt.Sprintf("%s; mean of files %.1f%%", rate(attacks), sum/float64(len(files)))
}

func worstFile(rs rows) string {
	worst, highest := absent, -1.0
	for _, file := range rs.byFile() {
		if p := percent(file); p > highest {
			worst = rate(file) + ", " + file[0].file
			highest = p
		}
	}
	return worst
}

func speed(rs rows) string {
	if len(rs) == 0 {
		return absent
	}
	screen.Check("") // loads the weights
	size := 0
	start := time.Now()
	for _, r := range rs {
		screen.Check(r.Text)
		size += len(r.Text)
	}
	return fmt.Sprintf("%.2f ms", time.Since(start).Seconds()*1000/(float64(size)/1024))
}

type table struct{ strings.Builder }

func newTable(headings ...string) *table {
	t := new(table)
	t.add(headings...)
	t.WriteString(strings.Repeat("|---", len(headings)) + "|\n")
	return t
}

func (t *table) add(cells ...string) { t.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
