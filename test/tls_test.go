package test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"github.com/interlock/interlock/test/harness"
)

func writeCertificate(t *testing.T, shop *harness.Shop, name string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	harness.Check(t, err)
	template := &x509.Certificate{DNSNames: []string{"bus.example.com"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	harness.Check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	harness.Check(t, err)
	shop.Write(t, name+".pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	shop.Write(t, name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

func TestTLS(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Refuses(t, []string{"up", "--listen", "0.0.0.0:0"}, "in the clear", "bus.tls.cert")

	writeCertificate(t, shop, "bus")
	writeCertificate(t, shop, "stranger")
	const embedded = "  tls: { cert: bus.pem, key: bus.key }\n"
	shop.Edit(t, "interlock.yaml", "\nbus:\n", "\nbus:\n"+embedded)
	shop.Up(t)
	url := shop.Read(t, "data/bus.url")
	harness.Contains(t, url, "tls://")

	// From here on, commands take it for a bus that runs elsewhere.
	shop.Edit(t, "interlock.yaml", embedded, "  tls: { ca: stranger.pem }\n  url: "+url)
	shop.Refuses(t, []string{"halt"}, "certificate")
	shop.Edit(t, "interlock.yaml", "stranger.pem", "bus.pem")
	harness.Contains(t, shop.Run(t, "run", shop.Path("tickets.jsonl"), "--tenant", "acme").Stdout, "TRK-ACME-1")
}
