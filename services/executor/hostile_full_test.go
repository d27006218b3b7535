//go:build !race

package executor

const hostileCases = fullRun
