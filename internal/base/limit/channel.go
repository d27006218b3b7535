package limit

import "time"

// Channels.
const (
	// RequestBytes bounds a request to a channel. It has room for the longest body and its escapes.
	RequestBytes = 1 << 20
	// RequestHeaderBytes has room for a proxy's headers and a few signatures.
	RequestHeaderBytes = 16 << 10
	// ChannelTimeout ends a request that is slow to arrive, and a connection that is idle.
	ChannelTimeout = 15 * time.Second
	// ChannelConnections, with RequestBytes, bounds the memory that strangers can make an instance hold.
	ChannelConnections = 512
	// TicketsPerMinute is what an instance takes through one channel, unless the tenant says otherwise.
	TicketsPerMinute = 6000
	// SignatureAge is how far a signed timestamp may be from the clock. Standard Webhooks has the same.
	SignatureAge = 5 * time.Minute
	// WebhookKeyBytes is the shortest key that Standard Webhooks allows.
	WebhookKeyBytes = 24
	// IdentityKeyBytes is the shortest key that HS256 allows.
	IdentityKeyBytes = 32
	// IdentityTokenLife bounds how long a chat stays verified after the shop's own session has ended.
	IdentityTokenLife = time.Hour
	// IdentityClockSkew allows for the shop's clock, and for the time that a webhook takes.
	IdentityClockSkew = time.Minute
	// DeliveryTimeout bounds one call to a helpdesk or a webhook.
	DeliveryTimeout = 10 * time.Second
	// DeliveryReplyBytes bounds what is read of its answer, which may repeat the longest note.
	DeliveryReplyBytes = 256 << 10
	// Couriers is how many calls an instance makes at once, for each tenant, channel and lane.
	Couriers = 8
	// ParcelsInHand is how many of a lane's parcels may be failing, or behind one that is, before the rest wait too.
	ParcelsInHand = 1000
	// DeliveryPause is the longest wait between two tries, whatever the other side asks for.
	DeliveryPause = 5 * time.Minute
	// DeliveryAge outlasts a weekend's outage. Past it, a parcel becomes a dead letter.
	DeliveryAge = 72 * time.Hour
	// ShortestTurnPause and LongestTurnPause bound how often a parcel looks whether the one before it has gone.
	ShortestTurnPause = 50 * time.Millisecond
	LongestTurnPause  = 5 * time.Second
)
