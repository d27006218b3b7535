// Package ingest is the service at both ends of the pipeline. It validates tickets, drops repeats and automated mail,
// keeps each conversation in order, and publishes outcomes. It alone keeps the records of tickets and conversations.
//
// # Terms
//
// A tenant's intake is the stream to which its ticket system publishes. A message stays there until a replica of ingest
// has handled it. An attempt is one trip of a ticket through the pipeline; a release or a re-drive starts another.
// A result is a stage's report of how an attempt ended, and the outcome is what ingest publishes for it.
//
// A conversation's line holds its tickets that have no outcome yet. Only the first is in the pipeline, and that is its turn.
// A thread is one requester's state within a conversation: the latest request, the open question, and the plans that wait
// for approval. A conversation is taken when people have it, and Interlock then sends nothing to the customer.
//
// # A ticket's path
//
//   - receive.go records a message from the intake, once order.go has found no earlier one of its conversation.
//   - turn.go sends the ticket to the extractor when its turn comes, after remark.go has shown it to any approver.
//   - claim.go answers the executor before each write.
//   - result.go stores the outcome, with the texts from reply.go and note.go, and publish.go publishes it.
//
// Ticket systems that speak HTTP reach the intake through package channel, in internal/channel.
package ingest
