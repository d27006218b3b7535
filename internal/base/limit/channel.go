package limit

import "time"

// Requests that arrive at a channel, which is ingest's HTTP endpoint for a helpdesk or a ticket system.
const (
	// RequestBytes bounds a request's body. It has room for the longest ticket with its JSON escapes.
	RequestBytes = 1 << 20
	// RequestHeaderBytes bounds a request's headers. It has room for a proxy's headers and a few signatures.
	RequestHeaderBytes = 16 << 10
	// ChannelTimeout ends a request that is slow to arrive, and a connection that is idle.
	ChannelTimeout = 15 * time.Second
	// ChannelConnections is how many connections an instance accepts at once.
	// With RequestBytes, it bounds the memory that unauthenticated clients can use.
	ChannelConnections = 512
	// TicketsPerMinute is how many tickets an instance takes through one channel, unless the tenant sets another rate.
	TicketsPerMinute = 6000
	// SignatureAge is how far a request's signed timestamp may be from the clock. Standard Webhooks has the same.
	SignatureAge = 5 * time.Minute
	// WebhookKeyBytes is the shortest signing key that Standard Webhooks allows.
	WebhookKeyBytes = 24
)

// Identity tokens, with which a shop says that a customer in a chat has signed in.
const (
	// IdentityKeyBytes is the shortest key that HS256 allows.
	IdentityKeyBytes = 32
	// IdentityTokenLife bounds a token's life, and so how long a chat stays verified after the shop's own session has ended.
	IdentityTokenLife = time.Hour
	// IdentityClockSkew allows for the shop's clock, and for the time that a webhook takes to arrive.
	IdentityClockSkew = time.Minute
)

// Deliveries, which take a reply or an outcome out to a helpdesk or a webhook.
const (
	// DeliveryTimeout bounds one call to a helpdesk or a webhook.
	DeliveryTimeout = 10 * time.Second
	// DeliveryReplyBytes bounds what is read of the response, which may repeat the longest note.
	DeliveryReplyBytes = 256 << 10
	// ConcurrentDeliveries is how many calls an instance makes at once from each of a channel's queues.
	ConcurrentDeliveries = 8
	// PendingDeliveries is how many of a queue's deliveries may be failing, or behind one that is, before the rest wait too.
	PendingDeliveries = 1000
	// LongestDeliveryBackoff is the longest pause between two tries, whatever the receiver asks for.
	LongestDeliveryBackoff = 5 * time.Minute
	// DeliveryAge is how long a delivery is retried before it becomes a dead letter. It outlasts a weekend's outage.
	DeliveryAge = 72 * time.Hour
	// ShortestTurnPause and LongestTurnPause bound the pause before a delivery checks again whether it is its turn.
	// It waits for the one before it, so that a conversation's replies arrive in order.
	ShortestTurnPause = 50 * time.Millisecond
	LongestTurnPause  = 5 * time.Second
)
