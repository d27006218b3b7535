package busaccess

import (
	"slices"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
)

// access is what one service does on the bus, beyond what serviceLogin grants to all of them.
type access struct {
	consumes, sendsTo []bus.Queue
	// answers and asks are the subjects of questions: requests that get one signed reply.
	answers, asks []string
	// alsoPublishes holds any other subjects, mostly of JetStream's API.
	alsoPublishes []string
}

var serviceAccess = map[string]access{
	seal.Ingest: {
		consumes:      []bus.Queue{bus.Results},
		sendsTo:       []bus.Queue{bus.Extract, bus.Wake, bus.Results, bus.Audit},
		answers:       []string{bus.Claims, bus.Releases, bus.Backlogs, bus.Redrives, bus.Erasures + seal.Ingest},
		asks:          []string{bus.Remarks},
		alsoPublishes: slices.Concat(writeRecords(bus.TicketRecords), deleteRecords(bus.TicketRecords), readQueueLengths()),
	},
	seal.Extractor: {
		consumes:      []bus.Queue{bus.Extract, bus.Learn},
		sendsTo:       []bus.Queue{bus.Learn, bus.Risk, bus.Results, bus.Audit},
		answers:       []string{bus.DryTickets},
		asks:          []string{bus.Remarks, bus.Wanted, bus.DryRequests},
		alsoPublishes: writeRecords(bus.Samples),
	},
	seal.Risk: {
		consumes: []bus.Queue{bus.Risk},
		sendsTo:  []bus.Queue{bus.Sandbox, bus.Results, bus.Audit},
	},
	seal.Sandbox: {
		consumes:      []bus.Queue{bus.Sandbox},
		sendsTo:       []bus.Queue{bus.Execute, bus.Results, bus.Audit},
		answers:       []string{bus.Trials, bus.DryRequests, bus.Customers},
		asks:          []string{bus.SkillReports},
		alsoPublishes: readStream(bus.Samples.Stream()),
	},
	seal.Executor: {
		consumes: []bus.Queue{bus.Execute, bus.Wake},
		sendsTo:  []bus.Queue{bus.Wake, bus.Announce, bus.Results, bus.Audit},
		answers:  []string{bus.Approvals, bus.Decisions, bus.Remarks, bus.Unsettled, bus.Settlements, bus.Erasures + seal.Executor},
		asks:     []string{bus.Claims, bus.SkillReports},
	},
	seal.Audit: {
		consumes: []bus.Queue{bus.Audit},
		answers: []string{
			bus.AuditLog, bus.TicketLists, bus.Summaries, bus.ResumeOrders, bus.ErasureSearch, bus.Erasures + seal.Audit, bus.Evidence,
		},
		alsoPublishes: append(consumeStream(bus.HaltStream), bus.Resume),
	},
	seal.Planner: {
		sendsTo:       []bus.Queue{bus.Audit},
		answers:       []string{bus.Wanted, bus.SkillReports, bus.Proposals, bus.Activations},
		asks:          []string{bus.Trials},
		alsoPublishes: writeRecords(bus.Skills),
	},
	seal.Console: {
		consumes:      []bus.Queue{bus.Announce},
		asks:          userQuestions,
		alsoPublishes: readQueueLengths(),
	},
}
