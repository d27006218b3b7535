package busaccess

import (
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// A user with no lists may do anything within its account.
//
// The lists keep secrets and limit damage, but prove nothing: the server will send a reply to any subject
// of the account. So everything that matters is signed as well.
type user struct {
	name               string
	publish, subscribe []string
	// answers lets it reply, once, to each question that it gets.
	answers bool
}

// A duty is what one service does on the bus, besides heeding the halt and reading learned skills.
type duty struct {
	takes, sends  []bus.Queue
	answers, asks []string
	more          []string
}

var duties = map[string]duty{
	seal.Ingest: {
		takes: []bus.Queue{bus.Results}, sends: []bus.Queue{bus.Extract, bus.Wake, bus.Results, bus.Audit},
		answers: []string{bus.Claims, bus.Releases, bus.Backlogs, bus.Redrives, bus.Erasures + seal.Ingest}, asks: []string{bus.Remarks},
		more: slices.Concat(writeRecords(bus.TicketRecords), deleteRecords(bus.TicketRecords), watchQueues()),
	},
	seal.Extractor: {
		takes: []bus.Queue{bus.Extract, bus.Learn}, sends: []bus.Queue{bus.Learn, bus.Risk, bus.Results, bus.Audit},
		answers: []string{bus.DryTickets}, asks: []string{bus.Remarks, bus.Wanted, bus.DryRequests}, more: writeRecords(bus.Samples),
	},
	seal.Risk: {takes: []bus.Queue{bus.Risk}, sends: []bus.Queue{bus.Sandbox, bus.Results, bus.Audit}},
	seal.Sandbox: {
		takes: []bus.Queue{bus.Sandbox}, sends: []bus.Queue{bus.Execute, bus.Results, bus.Audit},
		answers: []string{bus.Trials, bus.DryRequests, bus.Customers}, asks: []string{bus.SkillReports}, more: read(bus.Samples.Stream()),
	},
	seal.Executor: {
		takes: []bus.Queue{bus.Execute, bus.Wake}, sends: []bus.Queue{bus.Wake, bus.Announce, bus.Results, bus.Audit},
		answers: []string{bus.Approvals, bus.Decisions, bus.Remarks, bus.Unsettled, bus.Settlements, bus.Erasures + seal.Executor}, asks: []string{bus.Claims, bus.SkillReports},
	},
	seal.Audit: {
		takes: []bus.Queue{bus.Audit}, answers: []string{bus.AuditLog, bus.TicketLists, bus.Summaries, bus.ResumeOrders, bus.ErasureSearch, bus.Erasures + seal.Audit, bus.Evidence},
		more: append(pull(bus.HaltStream), bus.Resume),
	},
	seal.Planner: {
		sends: []bus.Queue{bus.Audit}, answers: []string{bus.Wanted, bus.SkillReports, bus.Proposals, bus.Activations}, asks: []string{bus.Trials}, more: writeRecords(bus.Skills),
	},
	seal.Console: {takes: []bus.Queue{bus.Announce}, asks: usersQuestions, more: watchQueues()},
}

// usersQuestions are those that a person may ask. Their owners check each one's signature and role.
var usersQuestions = []string{
	bus.Approvals, bus.Decisions, bus.Unsettled, bus.Settlements, bus.Releases, bus.Backlogs, bus.AuditLog, bus.TicketLists, bus.Summaries, bus.ResumeOrders, bus.Proposals, bus.Activations, bus.DryTickets,
}

var halts = []string{bus.Halt, bus.NarrowHalts}

func read(stream string) []string {
	return []string{"$JS.API.STREAM.INFO." + stream, "$JS.API.STREAM.MSG.GET." + stream}
}

// writeRecords includes what an owner needs to check its records against a log that has caught up.
func writeRecords(s bus.RecordStream) []string {
	return append(read(s.Stream()), s.Subjects()+">", bus.Evidence, "$JS.API.STREAM.INFO."+bus.Audit.Stream(), "$JS.API.CONSUMER.INFO."+bus.Audit.Stream()+".*")
}

func deleteRecords(s bus.RecordStream) []string {
	return []string{"$JS.API.STREAM.MSG.DELETE." + s.Stream()}
}

func pull(stream string) []string {
	return []string{"$JS.API.CONSUMER.INFO." + stream + ".*", "$JS.API.CONSUMER.MSG.NEXT." + stream + ".*", "$JS.ACK." + stream + ".>", "$JS.ACK.*.*." + stream + ".>"}
}

// watchQueues shows how long each queue is, and nothing of what it holds.
func watchQueues() []string {
	return []string{"$JS.API.STREAM.INFO.*", "$JS.API.CONSUMER.INFO.*.*", "$JS.API.CONSUMER.LIST.*"}
}

func coreUser(key string, publish, subscribe []string) user {
	return user{
		name:      bus.CoreUser(key),
		publish:   slices.Concat(read(bus.HaltStream), read(bus.Skills.Stream()), publish),
		subscribe: append([]string{bus.Inbox(key) + ".>"}, subscribe...),
	}
}

func serviceUser(name string) user {
	d := duties[name]
	publish := slices.Concat(halts, []string{bus.Confirmations + name + ".*"}, d.asks, d.more)
	for _, q := range d.takes {
		publish = append(publish, pull(q.Stream())...)
	}
	for _, q := range d.sends {
		if publish = append(publish, q.Subject("*")); q == bus.Results { // whoever can end a ticket can give up on it
			publish = append(publish, bus.DeadSubjects+"*")
		}
	}
	u := coreUser(name, publish, slices.Concat(halts, []string{bus.Resume, bus.Census}, d.answers))
	u.answers = true
	return u
}

func personUser(c *settings.Settings, name string) user {
	publish, subscribe := slices.Concat(usersQuestions, watchQueues(), []string{bus.Census}), []string(nil)
	if c.MayHalt(name) {
		publish, subscribe = append(publish, halts...), []string{bus.Confirmations + ">"}
	}
	return coreUser(seal.User(name), publish, subscribe)
}

func tenantUser(tenant string) user {
	outcomes := bus.OutcomeStream(tenant)
	return user{
		name: tenant,
		publish: []string{
			// Nothing in this account listens to another name, so a wrong one fails at once and not by time-out.
			bus.Tickets("*"),
			"$JS.API.INFO", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.INFO." + outcomes,
			"$JS.API.CONSUMER.*." + outcomes, "$JS.API.CONSUMER.*." + outcomes + ".>",
			"$JS.API.CONSUMER.DURABLE.CREATE." + outcomes + ".*", "$JS.API.CONSUMER.MSG.NEXT." + outcomes + ".*",
			"$JS.ACK." + outcomes + ".>", "$JS.ACK.*.*." + outcomes + ".>", "$JS.FC.>",
		},
		subscribe: []string{bus.Outcomes(tenant), "_INBOX.>"},
	}
}

func accounts(c *settings.Settings) map[string][]user {
	core := []user{{name: bus.OpsUser}}
	for _, name := range seal.Services {
		core = append(core, serviceUser(name))
	}
	for name := range yamlfile.Sorted(c.Users) {
		core = append(core, personUser(c, name))
	}
	all := map[string][]user{"INTERLOCK": core}
	for _, tenant := range c.TenantNames {
		all["TENANT_"+tenant] = []user{{name: bus.EdgeUser(tenant)}, tenantUser(tenant)}
	}
	return all
}
