package outcome

// A Reason is a stable code that says why a ticket was not simply resolved.
type Reason string

// In validating the ticket.
const (
	Malformed   Reason = "malformed"
	MissingID   Reason = "missing_id"
	MissingBody Reason = "missing_body"
	TooLarge    Reason = "too_large"
	IDReused    Reason = "id_reused"
	Erased      Reason = "erased"
	Automated   Reason = "automated_mail"
)

// In working out what the ticket asks for.
const (
	Injection     Reason = "injection"
	UnclearIntent Reason = "unclear_intent"
	NoSkill       Reason = "no_skill"
	NoLanguage    Reason = "unsupported_language"
)

// In a conversation.
const (
	AgentReply     Reason = "agent_reply"
	SenderChanged  Reason = "sender_changed"
	WithPerson     Reason = "with_a_person"
	AskedForPerson Reason = "asked_for_person"
	Greeting       Reason = "greeting"
	Fruitless      Reason = "fruitless_questions"
	Withdrawn      Reason = "withdrawn"
	Superseded     Reason = "superseded"
	TooLate        Reason = "too_late"
	Remarked       Reason = "shown_to_approver"
	ReplyCap       Reason = "reply_cap"
)

// By policy.
const (
	HandOverRule    Reason = "hand_over_rule"
	TooOld          Reason = "too_old"
	Unverified      Reason = "unverified"
	UnknownCustomer Reason = "unknown_customer"
	Critical        Reason = "critical_risk"
)

// In running the skill.
const (
	Question   Reason = "question"
	NotMet     Reason = "requirement_not_met"
	HandedOver Reason = "handed_over"
	NoAnswer   Reason = "no_answer"
	StepFailed Reason = "step_failed"
)

// In executing the plan.
const (
	NeedsApproval    Reason = "needs_approval"
	ApprovalRejected Reason = "approval_rejected"
	ApprovalExpired  Reason = "approval_expired"
	Unconfirmed      Reason = "unconfirmed"
	RecordsChanged   Reason = "records_changed"
	AlreadyDone      Reason = "already_done"
	AlreadyEnded     Reason = "already_ended"
	PartlyDone       Reason = "partly_done"
	PendingResult    Reason = "pending_result"
	UnknownResult    Reason = "unknown_result"
)

// Anywhere.
const (
	Shadow        Reason = "shadow_mode"
	Halted        Reason = "halted"
	ConfigChanged Reason = "config_changed"
	ToolHalted    Reason = "tool_halted"
	KeptFailing   Reason = "kept_failing"
	Unauthentic   Reason = "unauthentic"
	Replayed      Reason = "replayed"
	Restored      Reason = "restored"
)

var sentences = map[Reason]string{
	Malformed:        "The message is not a valid ticket.",
	MissingID:        "The ticket has no id.",
	MissingBody:      "The ticket has no body.",
	TooLarge:         "The ticket is over a size limit.",
	IDReused:         "This id was already used for other content or another requester.",
	Erased:           "This id belongs to a ticket that has been erased.",
	Automated:        "The message is an auto-reply, a bounce or list mail.",
	Injection:        "The text looks like an attempt to instruct the system.",
	UnclearIntent:    "It is not clear enough what the customer wants.",
	NoSkill:          "No skill handles this intent.",
	NoLanguage:       "There is no reply in the customer's language.",
	AgentReply:       "The message is a human agent's, who now has the conversation.",
	SenderChanged:    "The sender is no longer the customer who was verified here: their sign-in has ended, or the contact has changed.",
	WithPerson:       "A person has this conversation.",
	AskedForPerson:   "The customer asked for a person.",
	Greeting:         "The customer has not yet said what they want.",
	Fruitless:        "Two questions to the customer led nowhere.",
	Withdrawn:        "The customer withdrew their request, and nothing was changed.",
	Superseded:       "A later message withdrew or changed this request before anything was done.",
	TooLate:          "The customer wants to withdraw or change a request that may have been carried out.",
	Remarked:         "The message is about a plan that waits, which now needs an approval with the message in view.",
	ReplyCap:         "This sender has had too many replies in the last hour.",
	HandOverRule:     "A policy rule sends this ticket to a person.",
	TooOld:           "The ticket is older than the policy's max_age.",
	Unverified:       "The ticket system has not verified the requester.",
	UnknownCustomer:  "The requester does not match exactly one customer.",
	Critical:         "The plan needs a call that is Critical, and those never run.",
	Question:         "The customer was asked for more.",
	NotMet:           "The records are not as the skill requires.",
	HandedOver:       "The skill hands this case to a person.",
	NoAnswer:         "The skill has no answer for this case.",
	StepFailed:       "A step failed, and nothing was changed.",
	NeedsApproval:    "A supervisor must approve the plan.",
	ApprovalRejected: "A supervisor rejected the plan.",
	ApprovalExpired:  "The plan was not approved and run in time.",
	Unconfirmed:      "The plan needs the customer's yes, and this message is none.",
	RecordsChanged:   "The records changed after the plan was simulated.",
	AlreadyDone:      "Another ticket has already made this change.",
	AlreadyEnded:     "The ticket had ended before its plan arrived.",
	PartlyDone:       "The plan stopped part-way; the effects list what was done.",
	PendingResult:    "A write was accepted, and has not completed yet.",
	UnknownResult:    "A write was started, and whether it happened is not known.",
	Shadow:           "The tenant or the skill only simulates; nothing was executed.",
	Halted:           "Interlock is halted, and answers nobody.",
	ConfigChanged:    "The configuration changed while the ticket was on its way.",
	ToolHalted:       "The skill needs a tool that is halted.",
	KeptFailing:      "A service failed on this ticket again and again.",
	Unauthentic:      "A message or record about this ticket failed its checks and was refused.",
	Replayed:         "A plan for this ticket had already arrived.",
	Restored:         "The ticket was unfinished in the backup that was restored. Check whether it has been dealt with since.",
}

// Sentence says the reason in words, for staff.
func (r Reason) Sentence() string { return sentences[r] }
