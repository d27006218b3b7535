package console

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

type overviewPage struct {
	Periods []period
	Period  period
	// Chart is nil if the audit service didn't answer.
	Chart     *chart
	HandOvers []handOver
	Queues    []queue
	// InDoubt counts one page of unsettled writes.
	InDoubt int
	Halts   []haltInForce
}

type handOver struct {
	Reason  string
	Tickets int64
	// Percent compares Tickets with those of the commonest reason.
	Percent float64
}

type queue struct {
	Name     string
	Messages uint64
	Unknown  bool
}

// overview shows what it can when a service is down, since that is when its halt button is wanted.
func (u *userRequest) overview() error {
	page := overviewPage{Periods: periods, Period: periodNamed(u.query("period")), Queues: u.queues()}
	page.Halts, _ = u.halts() // the frame says when the state is unknown
	starts := page.Period.starts(time.Now().In(u.tenant.Zone))
	query := &pb.SummaryQuery{Tenant: u.tenant.Name, Since: timestamppb.New(starts[0])}
	if summary, err := askBriefly[*pb.Summary](u, bus.Summaries, query); err == nil {
		page.Chart = newChart(page.Period, starts, summary.Hours)
		page.HandOvers = topHandOvers(summary.HandOvers)
	}
	unsettled, _ := askBriefly[*pb.UnsettledPage](u, bus.Unsettled, &pb.UnsettledQuery{Tenant: u.tenant.Name})
	page.InDoubt = len(unsettled.GetWrites())
	return u.show("", "overview", "Overview", page)
}

// topHandOvers returns the commonest reasons why tickets went to people.
func topHandOvers(byReason map[string]int64) (top []handOver) {
	for reason, tickets := range yamlfile.Sorted(byReason) {
		top = append(top, handOver{Reason: reason, Tickets: tickets})
	}
	slices.SortStableFunc(top, func(a, b handOver) int { return cmp.Compare(b.Tickets, a.Tickets) })
	for i := range top {
		top[i].Percent = percent(top[i].Tickets, top[0].Tickets)
	}
	return top[:min(len(top), limit.HandOverReasons)]
}

var stages = []struct {
	name   string
	queues []bus.Queue
}{
	{"Extractor", []bus.Queue{bus.Extract, bus.Learn}},
	{"Risk", []bus.Queue{bus.Risk}},
	{"Sandbox", []bus.Queue{bus.Sandbox}},
	{"Executor", []bus.Queue{bus.Execute, bus.Wake}},
	{"Outcomes", []bus.Queue{bus.Results}},
	{"Audit log", []bus.Queue{bus.Audit}},
}

// queues counts the messages that wait at each stage, of this tenant only.
func (u *userRequest) queues() []queue {
	intake, err := askBriefly[*pb.Backlog](u, bus.Backlogs, &pb.BacklogQuery{Tenant: u.tenant.Name})
	all := []queue{{Name: "Intake", Messages: intake.GetMessages(), Unknown: err != nil}}
	for _, stage := range stages {
		sum := queue{Name: stage.name}
		for _, stageQueue := range stage.queues {
			consumer, err := u.host.Consumer(u.ctx, stageQueue.Stream(), u.tenant.Name)
			if err != nil {
				sum.Unknown = true
				continue
			}
			info := consumer.CachedInfo()
			sum.Messages += info.NumPending + uint64(info.NumAckPending)
		}
		all = append(all, sum)
	}
	return all
}
