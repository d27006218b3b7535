package backends

import (
	"testing"
	"time"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/test/harness"
)

func TestAnOrderlyStopLeavesNoWriteInDoubt(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	keyless := s.unattended(t, s.httpWithoutKey(t, "keyless"), "1m")
	up := s.Up(t)
	ana, released := keyless.newCustomer(t), make(chan struct{})
	keyless.stripe.suffer(ana.second, keyless.stripe.holdUntil(released))
	receipt := s.Send(t, ana.complains())
	harness.Await(t, "the refund to be sent", func() bool { return len(keyless.stripe.attemptsAt(ana.second)) > 0 })

	time.AfterFunc(limit.Grace+time.Second, func() { close(released) }) // by then, all other work has been broken off
	up.Stop(t)
	s.Up(t)
	s.Final(t, receipt).Is(t, refunded)
	ana.hasRefunds(t, 1)
}
