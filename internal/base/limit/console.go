package limit

import "time"

// Signing in.
const (
	// Session is how long a sign-in lasts: a shift, with room to spare.
	Session = 12 * time.Hour
	// Sessions is how many browsers a user may be signed in on. One more signs out the oldest.
	Sessions = 16
	// SignIn is how long a sign-in link, or a visit to the OIDC provider, stays good.
	SignIn = 10 * time.Minute
)

// The console's pages.
const (
	// FormBytes leaves room for the largest ticket in percent-encoding.
	FormBytes = 4 * BodyBytes
	// CommentBytes bounds what a user adds to a decision, which the log keeps.
	CommentBytes = 2 << 10
	// RequestTimeout bounds the reading of one request, and how long a connection may idle.
	RequestTimeout = 30 * time.Second
	// Cards and TableRows are how many approvals and tickets a page shows.
	Cards     = 20
	TableRows = 50
	// TicketRows is the most that the audit service lists at once, so that an export delays nobody's page for long.
	TicketRows = 500
	// BriefBytes is how much of its text a listed ticket shows. One in quarantine shows ExcerptBytes.
	BriefBytes = 240
	// TimelineEvents bounds the page of a ticket that was sent again and again.
	TimelineEvents = 500
	// HandOverReasons is how many the overview names.
	HandOverReasons = 6
	// Glance is how long a page waits for a figure that it can do without.
	Glance = 2 * time.Second
	// Aftermath is how long a decision's page waits to show what came of it.
	Aftermath = 3 * time.Second
)

// The console's calls to other systems.
const (
	// OutboundTimeout bounds one request to the OIDC provider or the webhook, as Standard Webhooks suggests.
	OutboundTimeout = 15 * time.Second
	// WebhookRest is added to the pause between tries for each round of them that has failed.
	WebhookRest = 10 * time.Second
)
