package bus

import (
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/interlock/interlock/internal/config"
	"github.com/interlock/interlock/internal/seal"
	"github.com/interlock/interlock/internal/source"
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

const opsUser = "interlock"

// CoreUser returns the login that goes with a key. No tenant can have such a name.
func CoreUser(key string) string {
	if key == seal.Ops {
		return opsUser
	}
	return opsUser + "." + key
}

// inbox is where a key's replies and pulled messages arrive, unseen by the others.
func inbox(key string) string { return nats.InboxPrefix + key }

// edgeUser is ingest's login in a tenant's account. Its inboxes are closed to the tenant.
func edgeUser(tenant string) string { return opsUser + "@" + tenant }

const edgeInbox = "_INTERLOCK"

// A duty is what one service does on the bus, besides heeding the halt and reading learned skills.
type duty struct {
	takes, sends  []Queue
	answers, asks []string
	more          []string
}

var duties = map[string]duty{
	seal.Ingest: {
		takes: []Queue{Results}, sends: []Queue{Extract, Wake, Results, Audit},
		answers: []string{Claims, Releases, Backlogs, Redrives, Erasures + seal.Ingest}, asks: []string{Remarks},
		more: slices.Concat(TicketRecords.write(), TicketRecords.delete(), watchQueues()),
	},
	seal.Extractor: {
		takes: []Queue{Extract, Learn}, sends: []Queue{Learn, Risk, Results, Audit},
		answers: []string{DryTickets}, asks: []string{Remarks, Wanted, DryRequests}, more: Samples.write(),
	},
	seal.Risk: {takes: []Queue{Risk}, sends: []Queue{Sandbox, Results, Audit}},
	seal.Sandbox: {
		takes: []Queue{Sandbox}, sends: []Queue{Execute, Results, Audit},
		answers: []string{Trials, DryRequests, Customers}, asks: []string{SkillReports}, more: read(Samples.Stream()),
	},
	seal.Executor: {
		takes: []Queue{Execute, Wake}, sends: []Queue{Wake, Announce, Results, Audit},
		answers: []string{Approvals, Decisions, Remarks, Unsettled, Settlements, Erasures + seal.Executor}, asks: []string{Claims, SkillReports},
	},
	seal.Audit: {
		takes: []Queue{Audit}, answers: []string{AuditLog, TicketLists, Summaries, ResumeOrders, ErasureSearch, Erasures + seal.Audit, Evidence},
		more: append(pull(HaltStream), Resume),
	},
	seal.Planner: {
		sends: []Queue{Audit}, answers: []string{Wanted, SkillReports, Proposals, Activations}, asks: []string{Trials}, more: Skills.write(),
	},
	seal.Console: {takes: []Queue{Announce}, asks: usersQuestions, more: watchQueues()},
}

// usersQuestions are those that a person may ask. Their owners check each one's signature and role.
var usersQuestions = []string{
	Approvals, Decisions, Unsettled, Settlements, Releases, Backlogs, AuditLog, TicketLists, Summaries, ResumeOrders, Proposals, Activations, DryTickets,
}

var halts = []string{Halt, NarrowHalts}

func read(stream string) []string {
	return []string{"$JS.API.STREAM.INFO." + stream, "$JS.API.STREAM.MSG.GET." + stream}
}

// write includes what an owner needs to check its records against a log that has caught up.
func (s Store) write() []string {
	return append(read(s.Stream()), s.Subjects()+">", Evidence, "$JS.API.STREAM.INFO."+Audit.Stream(), "$JS.API.CONSUMER.INFO."+Audit.Stream()+".*")
}

func (s Store) delete() []string { return []string{"$JS.API.STREAM.MSG.DELETE." + s.Stream()} }

func pull(stream string) []string {
	return []string{"$JS.API.CONSUMER.INFO." + stream + ".*", "$JS.API.CONSUMER.MSG.NEXT." + stream + ".*", "$JS.ACK." + stream + ".>", "$JS.ACK.*.*." + stream + ".>"}
}

// watchQueues shows how long each queue is, and nothing of what it holds.
func watchQueues() []string {
	return []string{"$JS.API.STREAM.INFO.*", "$JS.API.CONSUMER.INFO.*.*", "$JS.API.CONSUMER.LIST.*"}
}

func coreUser(key string, publish, subscribe []string) user {
	return user{
		name:      CoreUser(key),
		publish:   slices.Concat(read(HaltStream), read(Skills.Stream()), publish),
		subscribe: append([]string{inbox(key) + ".>"}, subscribe...),
	}
}

func serviceUser(name string) user {
	d := duties[name]
	publish := slices.Concat(halts, []string{Confirmations + name + ".*"}, d.asks, d.more)
	for _, q := range d.takes {
		publish = append(publish, pull(q.Stream())...)
	}
	for _, q := range d.sends {
		if publish = append(publish, q.Subject("*")); q == Results { // whoever can end a ticket can give up on it
			publish = append(publish, deadSubjects+"*")
		}
	}
	u := coreUser(name, publish, slices.Concat(halts, []string{Resume, Census}, d.answers))
	u.answers = true
	return u
}

func personUser(c *config.Config, name string) user {
	publish, subscribe := slices.Concat(usersQuestions, watchQueues(), []string{Census}), []string(nil)
	if c.MayHalt(name) {
		publish, subscribe = append(publish, halts...), []string{Confirmations + ">"}
	}
	return coreUser(seal.User(name), publish, subscribe)
}

func tenantUser(tenant string) user {
	outcomes := OutcomeStream(tenant)
	return user{
		name: tenant,
		publish: []string{
			// Nothing in this account listens to another name, so a wrong one fails at once and not by time-out.
			Tickets("*"),
			"$JS.API.INFO", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.INFO." + outcomes,
			"$JS.API.CONSUMER.*." + outcomes, "$JS.API.CONSUMER.*." + outcomes + ".>",
			"$JS.API.CONSUMER.DURABLE.CREATE." + outcomes + ".*", "$JS.API.CONSUMER.MSG.NEXT." + outcomes + ".*",
			"$JS.ACK." + outcomes + ".>", "$JS.ACK.*.*." + outcomes + ".>", "$JS.FC.>",
		},
		subscribe: []string{Outcomes(tenant), "_INBOX.>"},
	}
}

func accounts(c *config.Config) map[string][]user {
	core := []user{{name: opsUser}}
	for _, name := range seal.Services {
		core = append(core, serviceUser(name))
	}
	for name := range source.Sorted(c.Users) {
		core = append(core, personUser(c, name))
	}
	all := map[string][]user{"INTERLOCK": core}
	for tenant := range c.Tenants {
		all["TENANT_"+tenant] = []user{{name: edgeUser(tenant)}, tenantUser(tenant)}
	}
	return all
}
