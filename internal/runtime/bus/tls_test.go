package bus

import (
	"testing"
)

func TestOnlyLoopbackGoesWithoutTLSUnasked(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    bool
	}{
		{Options{}, false},
		{Options{URL: "nats://127.0.0.1:4222"}, false},
		{Options{URL: "localhost:4222, nats://[::1]:4223"}, false},
		{Options{URL: "nats://bus.example.com:4222"}, true},
		{Options{URL: "nats://127.0.0.1:4222,nats://192.0.2.1:4222"}, true},
		{Options{URL: "nats://bus.example.com:4222", Plaintext: true}, false},
	} {
		if secure, err := clientTLS(c.options); err != nil || (secure != nil) != c.want {
			t.Errorf("%+v: got %v, %v; want TLS: %t", c.options, secure, err, c.want)
		}
	}
}
