//go:build race

package executor

// The race detector makes CEL and SQLite about ten times slower.
const hostileCases = 500
