package test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/test/harness"
)

const (
	whereIs2001   = "Where is order 2001?"
	signIn        = "please sign in"
	senderChanged = "no longer the customer who was verified"
)

// newChatShop runs a shop of the given format. Acme's Chatwoot takes tokens, and loja's has no identity_secrets.
func newChatShop(t *testing.T, format int) (*frontDesk, *harness.Process) {
	const channel = "\nchannels:\n  chatwoot:\n    url: %s\n    account: %d\n    secrets: [env:CHATWOOT_SECRET]\n    token: env:CHATWOOT_TOKEN\n"
	d := &frontDesk{}
	d.acme = newChatwoot(t, 1, func() string { return d.channels() + "/v1/tenants/acme/chatwoot" })
	d.loja = newChatwoot(t, 2, func() string { return d.channels() + "/v1/tenants/loja/chatwoot" })
	d.Shop = harness.NewShop(t)
	settings := regexp.MustCompile(`(?m)^format: \d+`).ReplaceAllString(d.Read(t, "interlock.yaml"), fmt.Sprint("format: ", format))
	d.Write(t, "interlock.yaml", settings+"\nchannels:\n  listen: 127.0.0.1:0\n")
	d.Append(t, "tenants/acme/tenant.yaml", fmt.Sprintf(channel, d.acme.URL, 1)+"    identity_secrets: [env:IDENTITY_SECRET]\n")
	d.Append(t, "tenants/loja/tenant.yaml", fmt.Sprintf(channel, d.loja.URL, 2))
	d.Env = []string{"CHATWOOT_SECRET=" + chatwootSecret, "CHATWOOT_TOKEN=" + chatwootToken, "IDENTITY_SECRET=" + identitySecret}
	up := d.Up(t)
	d.address.Store(nthAddress(t, up, 1))
	return d, up
}

func TestChatwootIdentity_Format2(t *testing.T) {
	t.Parallel()
	d, up := newChatShop(t, 2)

	t.Run("the flag verifies nobody", func(t *testing.T) {
		up.AwaitLog(t, "tenants/loja/tenant.yaml: channels.chatwoot verifies nobody")
		for _, chat := range []*visit{d.acme.startValidated("c1"), d.loja.startValidated("c1"), d.loja.start("c1")} {
			chat.customerWrites(t, whereIs1001)
			chat.is(t, "pending", signIn)
		}
	})

	t.Run("a merge transfers nothing", func(t *testing.T) {
		chat := d.acme.start("c1")
		chat.mergeInto("c2")
		chat.customerWrites(t, whereIs1001)
		chat.is(t, "pending", "TRK-ACME-1")
	})

	t.Run("a copied token is of no use", func(t *testing.T) {
		owner, thief := d.acme.start("c2"), d.acme.start("")
		thief.setToken(identityToken("c2", owner.session, time.Minute))
		thief.customerWrites(t, whereIs2001)
		owner.customerWrites(t, whereIs2001)
		thief.is(t, "pending", signIn)
		owner.is(t, "pending", "TRK-ACME-2")
		up.AwaitLog(t, "made for another session")
	})

	t.Run("a conversation that merged sessions can write in verifies nobody", func(t *testing.T) {
		chat := d.acme.startValidated("c2")
		chat.setToken(identityToken("c2", chat.session, time.Minute))
		chat.customerWrites(t, whereIs2001)
		chat.is(t, "pending", signIn)
	})

	t.Run("a visitor can sign in, and stay so with new tokens", func(t *testing.T) {
		chat, replies := d.acme.start(""), []string{signIn}
		chat.customerWrites(t, whereIs1001)
		for _, life := range []time.Duration{time.Minute, time.Hour} {
			chat.setToken(identityToken("c1", chat.session, life))
			chat.customerWrites(t, whereIs1001)
			replies = append(replies, "TRK-ACME-1")
		}
		chat.is(t, "pending", replies...)
	})

	t.Run("a message after the token has expired stops the plan that waits", func(t *testing.T) {
		chat := d.acme.start("c1")
		chat.customerWrites(t, "I was charged twice for order 1002.")
		chat.is(t, "pending", "supervisor's approval")
		chat.setToken(identityToken("c1", chat.session, -2*time.Minute))
		chat.customerWrites(t, "Never mind.")
		chat.awaitNote(t, senderChanged)
		chat.is(t, "open", "supervisor's approval")
		harness.Await(t, "the plan to be withdrawn", func() bool { return len(harness.Rows[object](t, d.Shop, "approvals", "list")) == 0 })
	})

	t.Run("another customer's token gives the conversation to people, who can hand it back", func(t *testing.T) {
		chat := d.acme.start("c1")
		chat.customerWrites(t, whereIs1001)
		chat.is(t, "pending", "TRK-ACME-1")
		chat.setToken(identityToken("c2", chat.session, time.Minute))
		d.awaitReason(t, chat.ticketID(chat.customerWrites(t, whereIs2001)), "with_a_person")
		chat.awaitNote(t, senderChanged)
		d.awaitWaiting(t, 0)
		chat.customerWrites(t, "Hello?")
		chat.set("pending")
		chat.customerWrites(t, whereIs2001)
		chat.is(t, "pending", "TRK-ACME-1", "TRK-ACME-2")
	})

	t.Run("no token is logged, stored or put in a note", func(t *testing.T) {
		header, _, _ := strings.Cut(identityToken("", "", 0), ".")
		harness.Lacks(t, up.Logs()+d.Run(t, "--json", "audit", "search").Stdout, header)
		isForgotten(t, d.Shop, header)
		d.acme.locked(func() {
			for _, chat := range d.acme.chats {
				harness.Lacks(t, strings.Join(chat.notes, "\n"), header)
			}
		})
	})
}

func TestChatwootIdentity_Format1(t *testing.T) {
	t.Parallel()
	d, up := newChatShop(t, 1)
	up.AwaitLog(t, "tenants/loja/tenant.yaml: channels.chatwoot trusts hmac_verified")
	const whereIsMine = "Where is my order?"

	chat := d.loja.startValidated("c1")
	chat.customerWrites(t, whereIs1001)
	chat.is(t, "pending", "TRK-LOJA-1")

	t.Run("a merge gives the conversation to people", func(t *testing.T) {
		chat.mergeInto("c2")
		chat.customerWrites(t, whereIsMine)
		chat.awaitNote(t, senderChanged)
		chat.is(t, "open", "TRK-LOJA-1")
	})

	t.Run("the session stays unverified in a new conversation", func(t *testing.T) {
		next := d.loja.startValidated("c2")
		next.session = chat.session
		next.customerWrites(t, whereIsMine)
		next.is(t, "pending", signIn)
	})

	t.Run("the other customer's own session works", func(t *testing.T) {
		own := d.loja.startValidated("c2")
		own.customerWrites(t, whereIsMine)
		own.is(t, "pending", "2001")
	})

	t.Run("with identity_secrets, only a token counts", func(t *testing.T) {
		flagged, signed := d.acme.startValidated("c1"), d.acme.start("c1")
		flagged.customerWrites(t, whereIs1001)
		signed.customerWrites(t, whereIs1001)
		flagged.is(t, "pending", signIn)
		signed.is(t, "pending", "TRK-ACME-1")
	})
}
