package test

import (
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

func TestTheReadmesCommands(t *testing.T) {
	t.Parallel()
	blocks := harness.Blocks(t, "../README.md", "sh")
	byHand := strings.TrimPrefix(blocks[1], "make build\n") + blocks[2]
	out := harness.NewShop(t).Script(t, byHand)
	harness.Contains(t, out, "T-1  resolved", "TRK-ACME-1", "T-4  awaiting_approval", "T-5  quarantined",
		"We have refunded the second charge of $49.90", "effect_done", "Halted everything.", "Resumed.", "The log verifies",
		"C-1  needs_info", "We have cancelled order 1003")
}
