package backends

import (
	"net/http"
	"slices"
	"testing"
	"time"
)

func TestWhatAnAPIsAnswersMean(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	// With this time-out, the lease of a write lasts for as long as the test takes to try to settle it.
	keyed, keyless := s.unattended(t, s.httpWithKey(t, "keyed"), "1m"), s.unattended(t, s.httpWithoutKey(t, "keyless"), "1m")
	hasty, forgetful := s.unattended(t, s.httpWithKey(t, "hasty"), "3s"), s.unattended(t, s.httpWithKey(t, "forgetful"), "10s")
	s.Edit(t, forgetful.toolFile, "lifetime: 24h", "lifetime: 10s")
	s.up(t)

	var (
		invalid     = turnAway(refusal(http.StatusBadRequest, "invalid_request_error"), "")
		keyInUse    = turnAway(refusal(http.StatusConflict, "idempotency_error"), "")
		serverError = serveBut(refusal(http.StatusInternalServerError, "api_error"))
		tooMany     = refusal(http.StatusTooManyRequests, "rate_limit_error")
		unknown     = escalated("unknown_result")
	)
	always := func(m mishap) []mishap { return slices.Repeat([]mishap{m}, 10) }
	ok := func(body any) answer { return answer{http.StatusOK, body} }
	for name, c := range map[string]struct {
		tenant  *tenant
		mishaps []mishap
		want    want
		// attempts isn't checked if it is 0.
		attempts, refunds int
		doubt             string
		// wait is the least time between the first two attempts.
		wait time.Duration
	}{
		"a lost answer is asked for again":     {tenant: keyed, mishaps: []mishap{loseAnswer, keyInUse}, want: refunded, attempts: 3, refunds: 1},
		"so is nonsense":                       {tenant: keyed, mishaps: []mishap{serveBut(ok("<html>"))}, want: refunded, attempts: 2, refunds: 1},
		"a 500 that is replayed is unknown":    {tenant: keyed, mishaps: always(serverError), want: unknown, refunds: 1, doubt: "unknown"},
		"a 400 after a time-out stays unknown": {tenant: hasty, mishaps: append([]mishap{neverAnswer}, always(invalid)...), want: unknown, refunds: 1, doubt: "unknown"},
		"a 400 after a 429 is a failure":       {tenant: keyed, mishaps: []mishap{turnAway(tooMany, ""), invalid}, want: escalated("step_failed"), attempts: 2},
		"a key is not used past its lifetime":  {tenant: forgetful, mishaps: []mishap{loseAnswer}, want: unknown, attempts: 1, refunds: 1, doubt: "unknown"},
		"with no key, a lost answer is final":  {tenant: keyless, mishaps: []mishap{loseAnswer}, want: unknown, attempts: 1, refunds: 1, doubt: "unknown"},
		"with no key, so is a 500":             {tenant: keyless, mishaps: []mishap{serverError}, want: unknown, attempts: 1, refunds: 1, doubt: "unknown"},
		"Retry-After is obeyed":                {tenant: keyless, mishaps: []mishap{turnAway(tooMany, "3")}, want: refunded, attempts: 2, refunds: 1, wait: 3 * time.Second},
		"a long one goes to a person":          {tenant: keyed, mishaps: []mishap{turnAway(tooMany, "3600")}, want: escalated("kept_failing"), attempts: 1},
		"pending is not done":                  {tenant: keyed, mishaps: []mishap{serveBut(ok(object{"status": "pending"}))}, want: escalated("pending_result"), attempts: 1, refunds: 1, doubt: "pending"},
		"a 200 may be a failure":               {tenant: keyed, mishaps: []mishap{turnAway(ok(object{"status": "failed"}), "")}, want: escalated("step_failed"), attempts: 1},
		"done but unreadable is listed as done": {
			tenant: keyed, mishaps: []mishap{serveBut(ok(object{"status": "succeeded"}))},
			want: want{Status: "escalated", Reason: "partly_done", Effects: "refund_charge"}, attempts: 1, refunds: 1,
		},
	} {
		parallel(t, name, func(t *testing.T) {
			ana := c.tenant.newCustomer(t)
			c.tenant.stripe.suffer(ana.second, c.mishaps...)
			o := s.Ask(t, ana.complains()).Is(t, c.want)
			equal(t, "the skill's reply is sent", o.Reply != handedOver, c.want == refunded)
			ana.hasRefunds(t, c.refunds)

			attempts := c.tenant.stripe.attemptsAt(ana.second)
			if c.attempts != 0 {
				equal(t, "attempts", len(attempts), c.attempts)
			}
			for _, again := range attempts[1:] {
				equal(t, "the key of a later attempt", again.key, attempts[0].key)
				equal(t, "it waited", again.at.Sub(attempts[0].at) >= c.wait, true)
			}

			listed := s.doubts(t).of(o)
			if equal(t, "the state in `effects list`", listed.State, c.doubt); c.doubt == "" {
				return
			}
			equal(t, "the id to look for in the target", listed.ID, ana.refunds(t, ana.second)[0])
			if c.tenant == keyless {
				s.Refuses(t, []string{"effects", "settle", listed.ID, "failed"}, "may still be sending")
			}
			s.Ask(t, ana.complains()).Is(t, escalated("already_done"))
		})
	}
}
