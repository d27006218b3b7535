//go:build !race

package executor

const hostileCases = 10_000
