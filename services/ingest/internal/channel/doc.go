// Package channel connects ticket systems that speak HTTP to the bus.
//
// A channel is one way in which a tenant's tickets come in and their outcomes go back. It is named under `channels` in
// tenant.yaml, and listens at POST /v1/tenants/{tenant}/{channel}. A request becomes a message on the tenant's intake.
//
// Work in the other direction is an item (a pb.Parcel), which waits in one of the channel's three queues, called lanes:
// outcomes to deliver, conversations to return to people, and marks of the customers who wait for an answer.
// All state is on the bus, so any instance can do any step.
//
// # Adding a channel
//
// A helpdesk, which has conversations, agents and private notes as Chatwoot does, needs no code here. Add one file to
// internal/connect/helpdesk that implements helpdesk.Desk and adds itself to helpdesk.Kinds. helpdesk.go in this package
// then receives its webhooks, and helpdesk_deliver.go sends each reply at most once.
//
// Any other kind of channel goes in this package:
//
//  1. Implement the protocol interface in a new file, as webhooks.go does. Its receive method passes each ticket to
//     endpoint.submit. Its deliver method gets the outcome from endpoint.outcomeToDeliver, and calls endpoint.beginReply
//     before it sends anything that may reach a customer.
//  2. Choose it by name in endpoint.openProtocol.
//  3. Add its settings to compiled.Channel, and accept its name in internal/tenant/compiler/channels.go.
//     That file, openProtocol and compiled.Tenant.ChannelWarnings all take any name but "http" for a helpdesk.
//
// Every channel so far is called over HTTP. One that must poll, as a mailbox does, also needs a loop of its own, started in set.go.
// That loop calls endpoint.submit itself, and runs in every instance that serves channels. The compiler's checkChannel
// demands a URL and signing secrets, so it must exempt such a channel.
//
// Either way, the listener (server.go), the rate limit (inbound.go), and order, retries and the halt (worker.go) are shared.
package channel
