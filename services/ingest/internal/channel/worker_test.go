package channel

import (
	"testing"
	"time"

	"github.com/interlock/interlock/internal/connect/helpdesk"
)

func TestBackoff(t *testing.T) {
	for _, c := range []struct{ age, asked, want time.Duration }{
		{0, 0, 400 * time.Millisecond},
		{time.Minute, 0, 30 * time.Second},
		{time.Second, time.Minute, time.Minute},
		{time.Hour, 0, 5 * time.Minute},
		{time.Second, 24 * time.Hour, 5 * time.Minute},
	} {
		if got := backoff(c.age, &helpdesk.Failure{Status: 429, Wait: c.asked}); got != c.want {
			t.Errorf("at the age %s, asked to wait %s: got %s, want %s", c.age, c.asked, got, c.want)
		}
	}
}
