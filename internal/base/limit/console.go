package limit

import "time"

// Signing in to the console.
const (
	// SessionLifetime is how long a user stays signed in: a work shift, with room to spare.
	SessionLifetime = 12 * time.Hour
	// SessionsPerUser is how many browsers a user may be signed in on. One more signs out the oldest.
	SessionsPerUser = 16
	// SignInTimeout is how long a sign-in link, or a visit to the OIDC provider, stays valid.
	SignInTimeout = 10 * time.Minute
)

// The console's pages.
const (
	// FormBytes bounds a submitted form. It has room for the largest ticket in percent-encoding.
	FormBytes = 4 * BodyBytes
	// CommentBytes bounds the comment that a user adds to a decision, because the audit log keeps it.
	CommentBytes = 2 << 10
	// RequestTimeout bounds the reading of one request, and how long a connection may be idle.
	RequestTimeout = 30 * time.Second
	// CardsPerPage is how many items a page shows in full, such as approvals.
	CardsPerPage = 20
	// TableRows is how many tickets a page shows in a table.
	TableRows = 50
	// TicketRows is the most tickets that the audit service lists at once, so that an export delays nobody's page for long.
	TicketRows = 500
	// PreviewBytes is how much of its text a listed ticket shows. One in quarantine shows ExcerptBytes.
	PreviewBytes = 240
	// TimelineEvents is the most events that a ticket's page shows. A ticket that was sent again and again may have more.
	TimelineEvents = 500
	// HandOverReasons is how many of the commonest reasons for a hand-over the overview lists.
	HandOverReasons = 6
	// OptionalQueryTimeout is how long a page waits for a figure that it can be shown without.
	OptionalQueryTimeout = 2 * time.Second
	// ActionResultWait is how long the console waits after a user's action, such as an approval, to show its result.
	ActionResultWait = 3 * time.Second
)

// The console's calls to other systems.
const (
	// OutboundTimeout bounds one request to the OIDC provider or the approvals webhook, as Standard Webhooks suggests.
	OutboundTimeout = 15 * time.Second
	// WebhookBackoffStep is added to the pause between calls to the approvals webhook, for each round of tries that has failed.
	WebhookBackoffStep = 10 * time.Second
)
