// Package limit holds Interlock's fixed limits, each with its reason. This file has those of the pipeline, and the
// others those of channels, the console, backtests and Qdrant. The limits on imported ticket files are in package ticketfile.
//
// A name that ends in Bytes is a size, a time.Duration is a length of time, and any other number is a count.
// An instance is one running process of a service.
package limit

import "time"

// Tickets.
const (
	// BodyBytes bounds a ticket's body, so that the ticket fits in one message under NATS's default payload of 1 MiB.
	BodyBytes = 256 << 10
	// SubjectBytes bounds a ticket's subject, at twice the longest line that mail allows.
	SubjectBytes = 2 << 10
	// NameBytes bounds ids and addresses, because they are indexed and logged.
	NameBytes = 256
	// ExcerptBytes is how much of a ticket's text goes past the extractor, for searches and for approvers to read.
	ExcerptBytes = 4 << 10
)

// Conversations. Ingest keeps one record for each, which must fit in one message on the bus.
const (
	// ConversationExpiry is how long a conversation with no new message stays with a person, or waits for an answer.
	ConversationExpiry = 7 * 24 * time.Hour
	// FruitlessQuestions is how many questions may get no usable answer before the conversation is handed over to a person.
	FruitlessQuestions = 2
	// QueuedMessages is how many of a conversation's messages may wait their turn. At one more, it is handed over.
	QueuedMessages = 200
	// ConversationThreads is how many requesters a conversation's record keeps a thread for. At one more, it is handed over.
	ConversationThreads = 16
	// WaitingPlans is how many of a requester's plans may wait for approval in one conversation before it is handed over.
	WaitingPlans = 4
	// RemarksPerApproval is how many later messages (remarks) an approver is shown. At one more, the plan is handed over,
	// since nobody may approve it without seeing them all.
	RemarksPerApproval = 30
	// RemarkBytes bounds the text of one remark. A longer one says that it was cut, and where the rest is.
	RemarkBytes = 16 << 10
	// TranscriptMessages is how many of a conversation's latest messages its record keeps, to show to an approver.
	TranscriptMessages = 16
	// TranscriptMessageBytes bounds the text of each of those. A longer one is cut as a remark is.
	TranscriptMessageBytes = 4 << 10
	// DeliveryReportWait is how long a customer's answer waits for the channel to report that the question was delivered.
	// A quick answer can arrive before that report.
	DeliveryReportWait = 4 * time.Second
)

// The bus.
const (
	// PayloadBytes bounds one message. It is well above BodyBytes, so that an oversized ticket gets an outcome that says so.
	PayloadBytes = 8 << 20
	// IntakeMiB is the default size of a tenant's intake, the stream of tickets that ingest has yet to read.
	// When the intake is full, the bus refuses new tickets.
	IntakeMiB = 256
	// InFlightPerIntakeMiB is how many of a tenant's tickets may be past ingest and unfinished, for each MiB of its intake.
	// Beyond that, ingest leaves tickets in the intake, so that a backlog pushes back on publishers and can't fill the disk.
	InFlightPerIntakeMiB = 40
	// BenchTickets is the most tickets that `interlock bench` sends: as many as fit in the default intake.
	BenchTickets = 150_000
	// BusRetention is how long the bus keeps outcomes, dead letters and deliveries that nobody has read.
	// Sample tickets are dropped at the same age.
	BusRetention = 14 * 24 * time.Hour
	// EventBatchBytes bounds the audit events that share one message, and so the audit service's memory.
	EventBatchBytes = 64 << 10
	// PageBytes is the size at which a service cuts a long listing into pages, so that each fits in a message.
	PageBytes = 256 << 10
	// BusTimeout bounds one request to the bus or to another service.
	BusTimeout = 10 * time.Second
	// LeaderTimeout bounds one try of a request to a cluster, which may drop it during an election.
	// It is half the time after which a cluster replaces a silent leader.
	LeaderTimeout = 2 * time.Second
	// ElectionWait is how long a starting instance waits for a cluster to elect its leaders. One round takes up to 9 s.
	ElectionWait = time.Minute
)

// Erasure.
const (
	// ErasureLookups is how many customer look-ups an erasure runs at once on a tenant's back end.
	ErasureLookups = 8
	// ErasureRetries is how often a failed look-up is repeated, since one that stays failed stops the whole erasure.
	ErasureRetries = 3
	// ErasureBackoff is the pause before the first retry. It doubles for each later one.
	ErasureBackoff = 200 * time.Millisecond
)

// Stages, which are the services that take messages from a queue.
const (
	// AckWait is how long the bus waits to hear from an instance before it gives that instance's message to another.
	AckWait = 5 * time.Second
	// Heartbeat is how often a busy instance tells the bus that it is still working, which restarts AckWait.
	Heartbeat = time.Second
	// Failures is how many times a handler may fail on one message before the ticket is handed over.
	Failures = 5
	// FirstBackoff is the pause after the first failure. It doubles after each, so five failures span six seconds.
	FirstBackoff = 400 * time.Millisecond
	// MessageDeliveries is how often the bus may deliver one message before its ticket is handed over.
	// This ends a message that crashes its instance, or that is postponed again and again.
	MessageDeliveries = 30
	// PostponeDelay is the pause before a postponed message is delivered again, and before a failed pull is repeated.
	PostponeDelay = time.Second
	// Workers is how many messages an instance handles at once by default, for each tenant and queue.
	Workers = 32
	// MostWorkers bounds --workers. The bus gives out 1,000 of a tenant's messages at once, to all of a stage's instances.
	MostWorkers = 1000
	// Grace is how long a stopping instance lets its handlers finish before it cancels them.
	Grace = 3 * time.Second
)

// The halt.
const (
	// HaltPoll is how often an instance confirms the halt state with the bus.
	HaltPoll = 400 * time.Millisecond
	// HaltStateExpiry is how long an instance may act on its last confirmation. After that, it counts as halted.
	HaltStateExpiry = 2 * time.Second
)

// Skills and tools.
const (
	// FileBytes bounds one file of configuration or knowledge, because every service reads them at its start.
	FileBytes = 4 << 20
	// SeedBytes bounds the file that `interlock init` loads into an example's database, because SQLite parses it in memory.
	SeedBytes = 64 << 20
	// SkillSteps keeps a skill short enough for a person to review.
	SkillSteps = 32
	// ExpressionBytes bounds the text of one CEL expression, and so what a hostile skill can make the compiler do.
	ExpressionBytes = 2 << 10
	// ExpressionCost bounds one evaluation, in CEL's own units, so that a hostile skill can't keep a worker busy.
	ExpressionCost = 100_000
	// ResultRows and ResultBytes bound one call's result. A larger one fails the call, since a part of it could mislead a skill.
	ResultRows  = 200
	ResultBytes = 64 << 10
	// TextBytes bounds one reply, note or notice.
	TextBytes = 16 << 10
	// OfferedChoices is the longest list that a customer is asked to choose from.
	OfferedChoices = 10
	// SlotItems is the longest list that a customer can give for one slot. A longer one is asked for again, and never cut short.
	SlotItems = 32
	// ToolTimeout bounds one call of a tool that declares no `timeout`.
	ToolTimeout = 10 * time.Second
	// LongestToolTimeout bounds a tool's `timeout`, and so how long a call can outlast a halt.
	LongestToolTimeout = time.Minute
	// ResponseBytes bounds what is read from an API or an MCP server, before undeclared fields are dropped.
	ResponseBytes = 1 << 20
	// LongestRetryAfter is the longest wait that a busy back end may ask for. Past it, a person would be quicker.
	LongestRetryAfter = time.Minute
	// PostgresConnections is how many connections an instance's pool opens to one PostgreSQL database.
	PostgresConnections = 8
)

// Learned skills, which the planner asks a language model to write.
const (
	// SkillRepairs is how many times the model is shown the compiler's errors and asked to correct its skill.
	SkillRepairs = 2
	// PromptDocumentBytes bounds the help pages in a prompt, and PromptDescriptionBytes a description of the wanted skill.
	// They keep the prompt within the small context of a local model.
	PromptDocumentBytes    = 6 << 10
	PromptDescriptionBytes = 2 << 10
	// SkillBytes bounds one learned skill, and SkillRevisions how many are kept for one intent.
	// They keep the intent's history within one message on the bus.
	SkillBytes     = 24 << 10
	SkillRevisions = 20
	// SampleTickets is how many of an intent's recent tickets are kept, to simulate a proposed skill on.
	SampleTickets = 8
	// PlannerLease is how long an intent stays reserved for a planner that has died, and so how long its tickets wait.
	PlannerLease = 10 * time.Second
	// PlannerCooldown is how long an intent's tickets are handed over at once, after an attempt to learn its skill has failed.
	PlannerCooldown = 10 * time.Minute
	// SkillFailures is how many failed steps cause an active skill to be tested again.
	// The skill is withdrawn once its writes have been refused for this many customers in a row.
	SkillFailures = 3
)
