package event

// A Kind is a stable name for what happened.
type Kind string

// The kinds about a ticket, in the order in which the stages report them, and then those about the system.
const (
	Accepted          Kind = "ticket_accepted"
	Rejected          Kind = "ticket_rejected"
	Repeated          Kind = "ticket_repeated"
	Quarantined       Kind = "injection_detected"
	Released          Kind = "ticket_released"
	Redriven          Kind = "ticket_redriven"
	Understood        Kind = "ticket_understood"
	Permitted         Kind = "skill_permitted"
	Read              Kind = "tool_read"
	Simulated         Kind = "plan_simulated"
	ApprovalRequested Kind = "approval_requested"
	ApprovalDecided   Kind = "approval_decided"
	ApprovalLapsed    Kind = "approval_lapsed"
	EffectStarted     Kind = "effect_started"
	EffectDone        Kind = "effect_done"
	EffectFailed      Kind = "effect_failed"
	EffectSettled     Kind = "effect_settled"
	EffectPending     Kind = "effect_pending"
	Stopped           Kind = "ticket_stopped"
	Outcome           Kind = "outcome"
	Tried             Kind = "ticket_tried"
	Refused           Kind = "message_refused"
	RecordRefused     Kind = "record_refused"
	RecordsSigned     Kind = "records_signed"
	Erased            Kind = "personal_data_erased"
	Halted            Kind = "halt"
	Resumed           Kind = "resume"
)

// The kinds about channels.
const (
	Returned      Kind = "conversation_returned"
	ReplyInDoubt  Kind = "reply_in_doubt"
	ReplyWithheld Kind = "reply_withheld"
	Undelivered   Kind = "delivery_abandoned"
)

// The kinds about learning. Each state of a skill has one too: see OfSkill.
const (
	ModelAsked     Kind = "model_asked"
	PlanningFailed Kind = "planning_failed"
	SkillTried     Kind = "skill_tried"
)

// OfSkill returns the kind for a learned skill that enters a state.
func OfSkill(state string) Kind { return Kind("skill_" + state) }
