package telemetry

import (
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
