package interlockv1

// EndsPlan reports whether a bearing ends a plan that hasn't acted. Any other leaves the plan to its approver.
func (b Bearing) EndsPlan() bool {
	return b == Bearing_BEARING_RETRACTS || b == Bearing_BEARING_CORRECTS
}
