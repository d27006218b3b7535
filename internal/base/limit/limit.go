// Package limit holds the pipeline's fixed limits, each with its reason.
// The limits on files that people bring are in package ticketfile.
package limit

import "time"

// Tickets.
const (
	// BodyBytes leaves room for a ticket in one message on a bus with NATS's default 1 MiB payload.
	BodyBytes = 256 << 10
	// SubjectBytes is twice the longest line that mail allows.
	SubjectBytes = 2 << 10
	// NameBytes bounds ids and addresses, which are indexed and logged.
	NameBytes = 256
	// ExcerptBytes is how much text travels past the extractor, for searches and approvers.
	ExcerptBytes = 4 << 10
)

// Conversations.
const (
	// Memory is how long a silent conversation stays with a person, or waits for an answer.
	Memory = 7 * 24 * time.Hour
	// Fruitless is how many questions may lead nowhere before a person takes over.
	Fruitless = 2
	// Line is how many of a conversation's messages may wait their turn. Past that, people take it.
	Line = 200
	// Threads and WaitingPlans keep a conversation's record within one message on the bus. Past them, too, people take it.
	Threads      = 16
	WaitingPlans = 4
	// Remarks is how many later messages an approver can be shown. At one more, a person takes the plan over.
	Remarks = 30
	// RemarkBytes bounds each of those, and SaidBytes each of the Said earlier ones that a conversation's record keeps.
	// A longer message says that it was cut, and where the rest is.
	RemarkBytes = 16 << 10
	SaidBytes   = 4 << 10
	Said        = 16
	// DeliveryReport is how long an answer waits for a channel to report that its question has gone out.
	DeliveryReport = 4 * time.Second
)

// The bus.
const (
	// PayloadBytes is well above BodyBytes, so that an oversized ticket gets an outcome that says so.
	PayloadBytes = 8 << 20
	// IntakeMiB is the default backlog at which a tenant's publishers are refused.
	IntakeMiB = 256
	// AdmittedPerMiB is how many of a tenant's tickets may be past ingest and unfinished, for each MiB of its intake.
	AdmittedPerMiB = 40
	// BenchTickets is as many of the benchmark's as fit in the intake.
	BenchTickets = 150_000
	// Retention is how long outcomes and dead letters wait for a reader.
	Retention = 14 * 24 * time.Hour
	// EventBatchBytes bounds the audit events of several tickets that share a message, and so the audit service's memory.
	EventBatchBytes = 64 << 10
	// ErasureLookups is how many names an erasure has the back office look up at once.
	ErasureLookups = 8
	// ErasureRetries is how often a look-up is repeated, since one that stays failed stops the whole erasure.
	ErasureRetries = 3
	// ErasureBackoff is the pause before the first of those. It doubles.
	ErasureBackoff = 200 * time.Millisecond
	// PageBytes is the size at which an answer is cut into pages.
	PageBytes = 256 << 10
	// BusTimeout bounds one request to the bus or to another service.
	BusTimeout = 10 * time.Second
	// LeaderSilence is half the time after which a cluster replaces a leader that it doesn't hear from.
	LeaderSilence = 2 * time.Second
	// Election is how long a starting process waits for a cluster to have leaders. One round takes up to 9 s.
	Election = time.Minute
)

// Stages.
const (
	// AckWait is how long a dead instance keeps a message from the living.
	AckWait = 5 * time.Second
	// Heartbeat is how often a busy instance renews AckWait.
	Heartbeat = time.Second
	// Failures is how many times a handler may fail before a person gets the ticket.
	Failures = 5
	// FirstBackoff doubles after each failure, so five failures span six seconds.
	FirstBackoff = 400 * time.Millisecond
	// Deliveries ends a message that crashes its process or is put off again and again.
	Deliveries = 30
	// Workers is how many messages an instance handles at once, for each tenant and queue.
	Workers = 32
	// MostWorkers bounds --workers. The bus hands out 1,000 of a tenant's messages at once, to all of a stage's instances.
	MostWorkers = 1000
	// Grace is how long a stopping instance lets its handlers finish.
	Grace = 3 * time.Second
	// Postponement is the pause before a message that was put off comes back.
	Postponement = time.Second
)

// The halt.
const (
	// HaltPoll is how often an instance confirms the halt state with the bus.
	HaltPoll = 400 * time.Millisecond
	// HaltSilence is how long an instance may act without that confirmation.
	HaltSilence = 2 * time.Second
)

// Skills and tools.
const (
	// FileBytes bounds one file of configuration or knowledge, which every service reads at its start.
	FileBytes = 4 << 20
	// SeedBytes bounds the file that `init` loads into an example, which SQLite parses in memory.
	SeedBytes = 64 << 20
	// Steps keeps a skill short enough for a person to review.
	Steps = 32
	// ExpressionBytes and ExpressionCost bound what a hostile skill can make CEL do.
	ExpressionBytes = 2 << 10
	ExpressionCost  = 100_000
	// Rows and ResultBytes bound one call's result. A larger one fails; it is never cut short.
	Rows        = 200
	ResultBytes = 64 << 10
	// TextBytes bounds one rendered reply or note.
	TextBytes = 16 << 10
	// Offers is the longest list that a customer is asked to choose from.
	Offers = 10
	// SlotItems is the longest list that a customer can give. A longer one is asked for again; it is never cut short.
	SlotItems = 32
	// ToolTimeout bounds one call, unless the tool says otherwise.
	ToolTimeout = 10 * time.Second
	// LongestToolTimeout bounds what it may say, and so how long a call can outlast a halt.
	LongestToolTimeout = time.Minute
	// ResponseBytes bounds what is read from an API or an MCP server, before undeclared fields are dropped.
	ResponseBytes = 1 << 20
	// RetryAfter is the longest that a back end may ask a ticket to wait. Past it, a person is quicker.
	RetryAfter = time.Minute
	// Connections is how many each instance opens to one PostgreSQL database.
	Connections = 8
)

// Learning.
const (
	// Repairs is how many times a model may answer the compiler's errors.
	Repairs = 2
	// DocumentBytes and DescriptionBytes keep a prompt within the small context of a local model.
	DocumentBytes    = 6 << 10
	DescriptionBytes = 2 << 10
	// SkillBytes and Revisions keep an intent's history within one message on the bus.
	SkillBytes = 24 << 10
	Revisions  = 20
	// Samples is how many recent tickets a proposal is simulated on.
	Samples = 8
	// PlannerLease is how long tickets wait for a planner that has died.
	PlannerLease = 10 * time.Second
	// PlannerRest is how long an intent's tickets go straight to people after an attempt has failed.
	PlannerRest = 10 * time.Minute
	// SkillFailures is how many failures put an active skill in question.
	SkillFailures = 3
)
