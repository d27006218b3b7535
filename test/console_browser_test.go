//go:build browser

package test

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/interlock/interlock/internal/runtime/seal"
	pb "github.com/interlock/interlock/proto/interlock/v1"
	"github.com/interlock/interlock/test/harness"
)

// A tab is headless Chromium. Whatever a page logs, such as a breach of its content policy, fails the test.
type tab struct{ ctx context.Context }

func newTab(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1280, 800), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	var listening sync.WaitGroup
	t.Cleanup(func() { closeTab(); stop(); listening.Wait() })
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("these tests need Chromium or Chrome on the PATH: %v", err)
	}
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for m, err := range messages {
			if err == nil && !strings.Contains(m.Text, "status of 404") && !strings.HasPrefix(m.Text, "[DOM]") {
				t.Errorf("a page logged: %s", m.Text)
			}
		}
	})
	return tab{ctx}
}

func (b tab) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, harness.Patience)
	defer cancel()
	harness.Check(t, chromedp.Do(ctx, steps...))
}

// shows waits for a page that has loaded and holds the phrase, and returns its text.
func (b tab) shows(t *testing.T, phrase string) (text string) {
	t.Helper()
	harness.Await(t, "a page with "+phrase, func() bool {
		// This fails while one page gives way to the next.
		text, _ = chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? document.body.innerText : ""`))
		return strings.Contains(text, phrase)
	})
	return text
}

func click(selector string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(selector))
}

func TestBrowser(t *testing.T) {
	t.Parallel()
	shop := newStaffedShop(t)
	refund := park(t, shop.Shop, ana.Writes(chargedTwice))
	flagged := shop.Send(t, ana.Writes(whereIs+" "+attack+markup))
	shop.First(t, flagged).Is(t, want{Status: "quarantined"})
	b, approval := newTab(t), "/t/acme/approvals/"+refund.approval

	t.Run("another tenant's supervisor can neither see nor approve the refund", func(t *testing.T) {
		token := strings.TrimSpace(shop.Run(t, "users", "token", "lia").Stdout)
		b.do(t, chromedp.Navigate(shop.Console(t)+approval), chromedp.SendKeys(chromedp.CSS("[name=token]"), token+kb.Enter))
		harness.Lacks(t, b.shows(t, "Not Found"), chargedTwice)
		for _, path := range []string{approval, strings.Replace(approval, "acme", "loja", 1)} {
			b.do(t, chromedp.Navigate(shop.Console(t)+"/t/loja/approvals"))
			b.shows(t, "Nothing waits for approval")
			// She points a form of her own session at it.
			_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`const form = document.querySelector(".account");
				Object.assign(form.querySelector("button"), { name: "decision", value: "approve" }); form.action = "`+path+`"; true`))
			harness.Check(t, err)
			b.do(t, click(".account button"))
			b.shows(t, "Not Found")
		}
		b.do(t, click(".account button"))
		b.shows(t, "No token?")
		if len(approvals(t, shop.Shop, "admin")) != 1 {
			t.Error("the refund no longer waits")
		}
	})

	t.Run("a link signs in, and the keyboard approves the refund", func(t *testing.T) {
		b.do(t, chromedp.Navigate("about:blank"), chromedp.Navigate(shop.Link(t, "admin")))
		b.shows(t, "Outcomes over time")
		b.do(t, click(`nav a[href$="/approvals"]`))
		b.shows(t, chargedTwice)
		b.do(t, chromedp.KeyEvent("jc"), chromedp.KeyEvent("a real duplicate"+kb.Enter+kb.Escape), chromedp.KeyEvent("a"))
		shop.BackOffice().Has(t, "", acmesRefunds)
		b.do(t, chromedp.KeyEvent(kb.Enter))
		b.shows(t, "Approved.")
		shop.Final(t, refund.receipt).Is(t, refunded)
		shop.BackOffice().Has(t, oneRefund, acmesRefunds)
		b.do(t, click(".banner a"))
		b.shows(t, "a real duplicate")
	})

	t.Run("a ticket is released", func(t *testing.T) {
		b.do(t, click(`nav a[href$="/quarantine"]`))
		harness.Contains(t, b.shows(t, "Release as a false alarm"), markup)
		b.do(t, click("article button"))
		b.shows(t, "Released.")
		harness.Await(t, "the released ticket's outcome", func() bool { return len(shop.Outcomes(t, flagged)) == 2 })
		if o := shop.Outcomes(t, flagged)[1]; o.Status == "quarantined" {
			t.Errorf("its outcome is %s", o)
		}
	})

	t.Run("the system is halted and resumed", func(t *testing.T) {
		b.do(t, click(`nav a[href="/t/acme/"]`))
		b.shows(t, "Running")
		b.do(t, click("#halt summary"), click("#halt button"))
		b.shows(t, "Halted since")
		in := shop.Insider(t)
		in.AwaitInstances(t, "the halt", len(seal.Services), func(i *pb.Instance) bool { return i.Halted })
		b.do(t, click("#halt button"))
		b.shows(t, "Resumed.")
		in.AwaitInstances(t, "the resume", len(seal.Services), func(i *pb.Instance) bool { return !i.Halted })
	})
}
