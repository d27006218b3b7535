//go:build !faults

package fault

// Point does nothing.
func Point(_, _ string) {}
