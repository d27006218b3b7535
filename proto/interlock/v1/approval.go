package interlockv1

// Undecided reports whether the approval in the answer to a query by id waits for a decision.
func (p *ApprovalPage) Undecided() bool {
	return p.GetWaiting() && len(p.Approvals) == 1 && p.Approvals[0].ApprovedBy == ""
}
