package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The metrics. Their names and labels are part of the public contract.
var (
	Messages = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "interlock_messages_total",
		Help: "Deliveries, by how they ended: handled, postponed, given_up or failed.",
	}, []string{"queue", "tenant", "result"})

	HandlingSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "interlock_handling_seconds",
		Help: "Time spent on one try at one message.",
	}, []string{"queue"})

	Outcomes = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "interlock_outcomes_total",
		Help: "Outcomes published.",
	}, []string{"tenant", "status", "reason"})
)

// ReportHalt publishes the process's halt state. A process calls it once.
func ReportHalt(halted func() bool) {
	promauto.NewGaugeFunc(prometheus.GaugeOpts{Name: "interlock_halted", Help: "1 while this instance starts no work."}, func() float64 {
		if halted() {
			return 1
		}
		return 0
	})
}

// ReportLag publishes how many of a tenant's messages a queue holds. A scrape leaves it out if read fails.
func ReportLag(queue, tenant string, read func(context.Context) (uint64, error)) (stop func()) {
	const help = "Messages that wait or are being worked on. Every instance of a stage reports the same."
	desc := prometheus.NewDesc("interlock_queue_lag", help, nil, prometheus.Labels{"queue": queue, "tenant": tenant})
	collector := lag{desc, read}
	prometheus.MustRegister(collector)
	return func() { prometheus.Unregister(collector) }
}

type lag struct {
	desc *prometheus.Desc
	read func(context.Context) (uint64, error)
}

func (l lag) Describe(to chan<- *prometheus.Desc) { to <- l.desc }

func (l lag) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if n, err := l.read(ctx); err == nil {
		to <- prometheus.MustNewConstMetric(l.desc, prometheus.GaugeValue, float64(n))
	}
}
