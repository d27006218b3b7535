package bus

import (
	"testing"

	"github.com/interlock/interlock/internal/config"
)

func TestOnlyLoopbackGoesWithoutTLSUnasked(t *testing.T) {
	for b, want := range map[config.Bus]bool{
		{}:                             false,
		{URL: "nats://127.0.0.1:4222"}: false,
		{URL: "localhost:4222, nats://[::1]:4223"}:            false,
		{URL: "nats://bus.example.com:4222"}:                  true,
		{URL: "nats://127.0.0.1:4222,nats://192.0.2.1:4222"}:  true,
		{URL: "nats://bus.example.com:4222", Plaintext: true}: false,
	} {
		if secure, err := clientTLS(&config.Config{Settings: config.Settings{Bus: b}}); err != nil || (secure != nil) != want {
			t.Errorf("%+v: got %v, %v; want TLS: %t", b, secure, err, want)
		}
	}
}
