package harness

// Exited reports whether the process and its children have ended.
func (p *Process) Exited() bool { return p.exited() }
