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
	Percent float64
}

type queue struct {
	Name     string
	Messages uint64
	Unknown  bool
}

// overview shows what it can when a service is down, since that is when its halt button is wanted.
func (v *visit) overview() error {
	page := overviewPage{Periods: periods, Period: periodNamed(v.query("period")), Queues: v.queues()}
	page.Halts, _ = v.halts() // the frame says when the state is unknown
	starts := page.Period.starts(time.Now().In(v.tenant.Zone))
	if summary, err := glance[*pb.Summary](v, bus.Summaries, &pb.SummaryQuery{Tenant: v.tenant.Name, Since: timestamppb.New(starts[0])}); err == nil {
		page.Chart, page.HandOvers = draw(page.Period, starts, summary.Hours), topHandOvers(summary.HandOvers)
	}
	unsettled, _ := glance[*pb.UnsettledPage](v, bus.Unsettled, &pb.UnsettledQuery{Tenant: v.tenant.Name})
	page.InDoubt = len(unsettled.GetWrites())
	return v.show("", "overview", "Overview", page)
}

func topHandOvers(byReason map[string]int64) (top []handOver) {
	for reason, n := range yamlfile.Sorted(byReason) {
		top = append(top, handOver{Reason: reason, Tickets: n})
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

// queues counts only the tenant's own messages.
func (v *visit) queues() []queue {
	intake, err := glance[*pb.Backlog](v, bus.Backlogs, &pb.BacklogQuery{Tenant: v.tenant.Name})
	all := []queue{{"Intake", intake.GetMessages(), err != nil}}
	for _, stage := range stages {
		sum := queue{Name: stage.name}
		for _, q := range stage.queues {
			if consumer, err := v.host.Consumer(v.ctx, q.Stream(), v.tenant.Name); err != nil {
				sum.Unknown = true
			} else {
				sum.Messages += consumer.CachedInfo().NumPending + uint64(consumer.CachedInfo().NumAckPending)
			}
		}
		all = append(all, sum)
	}
	return all
}
