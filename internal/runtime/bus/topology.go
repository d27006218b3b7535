// Package bus is Interlock's use of NATS. It holds the client, and this file declares every subject, stream and consumer.
// Package busaccess says who may use them.
//
// The services share one NATS account, the core account. Each tenant's ticket system has an account of its own, where
// ingest also logs in. In a shared account, a publisher could name the halt's subject as its reply address, and the
// server's acknowledgement would then halt everything.
package bus

import (
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/runtime/seal"
)

// Subjects of the core account that no queue holds.
const (
	Halt   = "interlock.halt"
	Resume = "interlock.resume"
	// NarrowHalts name a tenant or a tool.
	NarrowHalts = Halt + ".>"
	// Reload is answered by `interlock up`.
	Reload = "interlock.reload"
	// Confirmations is followed by a service and an instance.
	Confirmations = "interlock.halted."
	// Census is answered by every instance.
	Census = "interlock.status"

	// The rest are questions, which Ask sends and Answer serves.
	Claims      = "interlock.ask.claim"
	Approvals   = "interlock.ask.approvals"
	Decisions   = "interlock.ask.decide"
	Unsettled   = "interlock.ask.unsettled"
	Settlements = "interlock.ask.settle"
	Remarks     = "interlock.ask.remark"
	Releases    = "interlock.ask.release"
	AuditLog    = "interlock.ask.audit"
	Evidence    = "interlock.ask.evidence"

	// Only ops ask these. Erasures is followed by a service.
	Redrives      = "interlock.ask.redrive"
	ErasureSearch = "interlock.ask.erasable"
	Erasures      = "interlock.ask.erase."
	Customers     = "interlock.ask.customer"

	TicketLists  = "interlock.ask.tickets"
	Summaries    = "interlock.ask.summary"
	Backlogs     = "interlock.ask.backlog"
	DryTickets   = "interlock.ask.dry_ticket"
	DryRequests  = "interlock.ask.dry_request"
	ResumeOrders = "interlock.ask.resume"

	Wanted       = "interlock.ask.wanted"
	Proposals    = "interlock.ask.propose"
	Activations  = "interlock.ask.activate"
	SkillReports = "interlock.ask.report"
	Trials       = "interlock.ask.trial"
)

// A Queue is a stream of work with one consumer for each tenant, so that no tenant blocks another.
type Queue string

// The queues of the core account.
const (
	Extract  Queue = "extract"
	Learn    Queue = "learn"
	Risk     Queue = "risk"
	Sandbox  Queue = "sandbox"
	Execute  Queue = "execute"
	Announce Queue = "announce"
	Wake     Queue = "wake"
	Results  Queue = "result"
	Audit    Queue = "audit"
)

// Queues lists the queues in the order in which a ticket passes them.
var Queues = []Queue{Extract, Learn, Risk, Sandbox, Execute, Announce, Wake, Results, Audit}

// MainQueues lists the queues that a ticket passes when it needs neither the planner nor an approval.
var MainQueues = []Queue{Extract, Risk, Sandbox, Execute, Results}

// Stream returns the name of the queue's stream.
func (q Queue) Stream() string { return "INTERLOCK_" + strings.ToUpper(string(q)) }

// Subject returns where a tenant's work is published. The consumer is named for the tenant.
func (q Queue) Subject(tenant string) string { return "interlock." + string(q) + "." + tenant }

// A RecordStream is a stream of records. NATS grants reading by stream, so records with different readers have different streams.
type RecordStream string

// The streams of records.
const (
	// TicketRecords are ingest's alone.
	TicketRecords RecordStream = "record"
	// Skills are written by the planner, and read by all.
	Skills RecordStream = "skill"
	// Samples are recent requests, which the extractor keeps for the sandbox.
	Samples RecordStream = "sample"
)

// Owner returns the service that writes the records.
func (s RecordStream) Owner() string {
	switch s {
	case Skills:
		return seal.Planner
	case Samples:
		return seal.Extractor
	default:
		return seal.Ingest
	}
}

// Stream returns the stream's name.
func (s RecordStream) Stream() string { return "INTERLOCK_" + strings.ToUpper(string(s)) + "S" }

// Subjects returns what the subjects of its records start with.
func (s RecordStream) Subjects() string { return "interlock." + string(s) + "." }

// Other streams of the core account, and the consumers that aren't named for a tenant.
const (
	HaltStream = "INTERLOCK_HALT"
	deadStream = "INTERLOCK_DEAD"

	HaltConsumer   = "audit"
	IntakeConsumer = "ingest"

	DeadSubjects = "interlock.dead."
)

// Tickets returns the subject to which a tenant's ticket system publishes.
func Tickets(tenant string) string { return "interlock.tickets." + tenant }

// Outcomes returns the subject from which a tenant's ticket system reads.
func Outcomes(tenant string) string { return "interlock.outcomes." + tenant }

// TicketStream returns the name of the stream behind Tickets.
func TicketStream(tenant string) string { return "TICKETS_" + tenant }

// OutcomeStream returns the name of the stream behind Outcomes.
func OutcomeStream(tenant string) string { return "OUTCOMES_" + tenant }

// IntakeHeader is on every outcome: the sequence that the bus gave the message it answers.
const IntakeHeader = "Interlock-Intake"

// RestoredHeader marks a ticket that was on the intake in a backup. It may have run since, so it goes to a person.
const RestoredHeader = "Interlock-Restored"

type stream struct {
	jetstream.StreamConfig
	consumers []jetstream.ConsumerConfig
}

func consumer(name, filter string) jetstream.ConsumerConfig {
	return jetstream.ConsumerConfig{Durable: name, FilterSubject: filter, AckPolicy: jetstream.AckExplicitPolicy, AckWait: limit.AckWait}
}

// coreStreams have no limits, because a limit would drop tickets that were already accepted.
func coreStreams(tenants []string) []stream {
	streams := []stream{
		{
			jetstream.StreamConfig{Name: HaltStream, Subjects: []string{Halt, NarrowHalts, Resume}, DenyDelete: true, DenyPurge: true},
			[]jetstream.ConsumerConfig{consumer(HaltConsumer, "")},
		},
		{StreamConfig: jetstream.StreamConfig{Name: deadStream, Subjects: []string{DeadSubjects + "*"}, MaxAge: limit.BusRetention}},
	}
	for _, s := range []RecordStream{TicketRecords, Skills, Samples} {
		streams = append(streams, stream{StreamConfig: jetstream.StreamConfig{Name: s.Stream(), Subjects: []string{s.Subjects() + ">"}, MaxMsgsPerSubject: 1}})
	}
	for _, q := range Queues {
		s := stream{StreamConfig: jetstream.StreamConfig{Name: q.Stream(), Subjects: []string{q.Subject("*")}, Retention: jetstream.WorkQueuePolicy}}
		for _, tenant := range tenants {
			s.consumers = append(s.consumers, consumer(tenant, q.Subject(tenant)))
		}
		streams = append(streams, s)
	}
	return streams
}

func tenantStreams(tenant string, intakeBytes int64) []stream {
	return []stream{
		{
			jetstream.StreamConfig{
				Name: TicketStream(tenant), Subjects: []string{Tickets(tenant)},
				Retention: jetstream.WorkQueuePolicy, MaxBytes: intakeBytes, Discard: jetstream.DiscardNew,
			},
			[]jetstream.ConsumerConfig{consumer(IntakeConsumer, "")},
		},
		{StreamConfig: jetstream.StreamConfig{Name: OutcomeStream(tenant), Subjects: []string{Outcomes(tenant)}, MaxAge: limit.BusRetention}},
	}
}

// ChannelHeader names the channel by which a ticket came, and by which its outcomes go back.
const ChannelHeader = "Interlock-Channel"

// A Lane is one kind of a channel's work. Each lane has its own consumer, because a halt treats them differently.
type Lane string

// The lanes of a channel.
const (
	// Outbox holds outcomes, which wait out a halt.
	Outbox Lane = "outbox"
	// Returns holds conversations to hand over to the helpdesk's staff, even during a halt.
	Returns Lane = "returns"
	// Waiting holds the tickets that have not had their last outcome delivered. It is read only during a halt.
	Waiting Lane = "waiting"
)

// Lanes lists every lane.
var Lanes = []Lane{Outbox, Returns, Waiting}

// Subject returns where a channel's work is published. Work with the same key is done in order.
func (l Lane) Subject(channel, key string) string {
	return ChannelSubjects + channel + "." + string(l) + "." + key
}

// Consumer returns the name of the lane's consumer.
func (l Lane) Consumer(channel string) string { return channel + "_" + string(l) }

// ChannelSubjects is what the subjects of all lanes start with.
const ChannelSubjects = "interlock.channel."

// ChannelStream returns the name of the stream behind a tenant's lanes.
func ChannelStream(tenant string) string { return "CHANNELS_" + tenant }

// channelStream is in the account of a tenant that has channels, and closed to the tenant's own login.
func channelStream(tenant string, channels []string) stream {
	s := stream{StreamConfig: jetstream.StreamConfig{
		Name: ChannelStream(tenant), Subjects: []string{ChannelSubjects + ">"}, Retention: jetstream.WorkQueuePolicy, MaxAge: limit.BusRetention,
	}}
	for _, channel := range channels {
		for _, lane := range Lanes {
			c := consumer(lane.Consumer(channel), lane.Subject(channel, "*"))
			c.MaxAckPending = limit.PendingDeliveries
			s.consumers = append(s.consumers, c)
		}
	}
	return s
}
