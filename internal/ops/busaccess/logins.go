package busaccess

import (
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// A busLogin may publish and subscribe to the listed subjects. One with no lists may do anything within its account.
//
// The lists keep secrets and limit damage, but they don't prove who sent a message: a login can make the server send
// a reply to any subject of the account. So every message that matters is signed as well.
type busLogin struct {
	name               string
	publish, subscribe []string
	// mayReply lets the login reply once to each request that it receives.
	mayReply bool
}

// accounts returns the logins of each account, by the account's name.
func accounts(config *settings.Settings) map[string][]busLogin {
	core := []busLogin{{name: bus.OpsUser}}
	for _, name := range seal.Services {
		core = append(core, serviceLogin(name))
	}
	for name := range yamlfile.Sorted(config.Users) {
		core = append(core, userLogin(config, name))
	}
	all := map[string][]busLogin{"INTERLOCK": core}
	for _, tenant := range config.TenantNames {
		all["TENANT_"+tenant] = []busLogin{{name: bus.EdgeUser(tenant)}, ticketSystemLogin(tenant)}
	}
	return all
}

var haltSubjects = []string{bus.Halt, bus.NarrowHalts}

// coreLogin adds what every login of the core account may do: read the halts and the learned skills, and receive replies.
func coreLogin(key string, publish, subscribe []string) busLogin {
	return busLogin{
		name:      bus.CoreUser(key),
		publish:   slices.Concat(readStream(bus.HaltStream), readStream(bus.Skills.Stream()), publish),
		subscribe: append([]string{bus.Inbox(key) + ".>"}, subscribe...),
	}
}

// serviceLogin lets a service do what serviceAccess lists for it, and also send, receive and confirm halts.
func serviceLogin(name string) busLogin {
	access := serviceAccess[name]
	publish := slices.Concat(haltSubjects, []string{bus.Confirmations + name + ".*"}, access.asks, access.alsoPublishes)
	for _, queue := range access.consumes {
		publish = append(publish, consumeStream(queue.Stream())...)
	}
	for _, queue := range access.sendsTo {
		publish = append(publish, queue.Subject("*"))
		if queue == bus.Results { // a service that can end a ticket may also store its message as a dead letter
			publish = append(publish, bus.DeadSubjects+"*")
		}
	}
	subscribe := slices.Concat(haltSubjects, []string{bus.Resume, bus.Census}, access.answers)
	login := coreLogin(name, publish, subscribe)
	login.mayReply = true
	return login
}

// userQuestions are the questions that a user may ask. The service that answers one checks its signature and the user's role.
var userQuestions = []string{
	bus.Approvals, bus.Decisions, bus.Unsettled, bus.Settlements, bus.Releases, bus.Backlogs, bus.AuditLog,
	bus.TicketLists, bus.Summaries, bus.ResumeOrders, bus.Proposals, bus.Activations, bus.DryTickets,
}

// userLogin is the login of a person who is listed under `users` in interlock.yaml.
func userLogin(config *settings.Settings, name string) busLogin {
	publish := slices.Concat(userQuestions, readQueueLengths(), []string{bus.Census})
	var subscribe []string
	if config.MayHalt(name) {
		publish = append(publish, haltSubjects...)
		subscribe = []string{bus.Confirmations + ">"}
	}
	return coreLogin(seal.User(name), publish, subscribe)
}

// ticketSystemLogin lets a tenant's ticket system publish tickets and consume their outcomes.
func ticketSystemLogin(tenant string) busLogin {
	outcomes := bus.OutcomeStream(tenant)
	return busLogin{
		name: tenant,
		publish: []string{
			// Allow any tenant's name. Nothing in this account listens to the others, so a ticket with a wrong name
			// fails at once, where a forbidden subject would time out.
			bus.Tickets("*"),
			"$JS.API.INFO", "$JS.API.STREAM.NAMES", "$JS.API.STREAM.INFO." + outcomes,
			"$JS.API.CONSUMER.*." + outcomes, "$JS.API.CONSUMER.*." + outcomes + ".>",
			"$JS.API.CONSUMER.DURABLE.CREATE." + outcomes + ".*", "$JS.API.CONSUMER.MSG.NEXT." + outcomes + ".*",
			"$JS.ACK." + outcomes + ".>", "$JS.ACK.*.*." + outcomes + ".>", "$JS.FC.>",
		},
		subscribe: []string{bus.Outcomes(tenant), "_INBOX.>"},
	}
}
