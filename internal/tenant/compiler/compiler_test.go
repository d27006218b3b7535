package compiler_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/examples"
	"github.com/interlock/interlock/internal/tenant/compiled"
	"github.com/interlock/interlock/internal/tenant/compiler"
	"github.com/interlock/interlock/internal/tenant/foldertest"
	"github.com/interlock/interlock/internal/tenant/settings"
)

const (
	acme     = "tenants/acme/"
	tenant   = acme + "tenant.yaml"
	newTool  = acme + "tools/new.yaml"
	newSkill = acme + "skills/new.yaml"
	greeting = "\nsteps: [{ tool: send_ticket_reply, reply: { en: Hello } }]"
)

func shopFile(name string) string {
	text, _ := fs.ReadFile(examples.Shop(), name)
	return string(text)
}

// folder leaves out the second tenant, which would only double the time.
func folder(t *testing.T, files foldertest.Files) string {
	t.Helper()
	if files[settings.File] == "" {
		files[settings.File] = "format: 1"
	}
	dir := foldertest.Folder(t, files)
	if err := os.RemoveAll(filepath.Join(dir, "tenants/loja")); err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(t *testing.T, files foldertest.Files) *compiled.Tenant {
	t.Helper()
	c, err := compiler.Load(folder(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return c.Tenants["acme"]
}

func TestProblemsNameFileLineAndFix(t *testing.T) {
	for name, c := range map[string]struct{ file, text, line, fix string }{
		"newer format":        {settings.File, "\nformat: 3", "2", "reads `format: 2`"},
		"only comments":       {settings.File, "# nothing yet", "1", "reads `format: 2`"},
		"two documents":       {settings.File, "format: 1\n---\nscreen: false", "3", "remove the ---"},
		"password in a URL":   {settings.File, "format: 1\nbus:\n  url: nats://u:hunter2@bus", "3", "secrets don't belong"},
		"pasted key":          {settings.File, "format: 1\nembeddings:\n  url: https://example.com\n  api_key: hunter2", "4", "env:NAME"},
		"unknown tenant":      {settings.File, "format: 1\nusers:\n  sam: { roles: { acne: viewer } }", "3", "tenants/ has acme"},
		"unknown role":        {settings.File, "format: 1\nusers:\n  sam: { roles: { acme: boss } }", "3", "viewer, supervisor or operator"},
		"a shared e-mail":     {settings.File, "format: 1\nusers:\n  al: { email: a@b.c }\n  sam: { email: A@b.c }", "4", "al has the same email"},
		"a console in clear":  {settings.File, "format: 1\nconsole:\n  url: http://example.com", "3", "https://"},
		"mode":                {tenant, "mode: true", "1", "shadow or live"},
		"time zone":           {tenant, "\ntimezone: Local", "2", "America/Sao_Paulo"},
		"locale":              {tenant, "locales:\n  - en\n  - portuguese", "3", "pt-BR"},
		"include outside":     {tenant, "include: [..]", "1", "there is no folder"},
		"null database":       {tenant, "databases:\n  shop:", "2", "sqlite: PATH"},
		"tool without a name": {newTool, "# first\nrisk: low", "2", "with a `name`"},
		"null name":           {newTool, "name:\nrisk: low", "1", "with a `name`"},
		"list of tools":       {newTool, "- name: a\n- name: b", "1", "--- comes between two"},
		"one name twice":      {newSkill, "name: a" + greeting + "\n---\nname: a" + greeting, "4", "already declared at " + newSkill + ":1"},
		"after an empty one":  {newSkill, "---\n# gone\n---\nname: a\nsteps: [tool: delete_customer]", "5", "is Critical"},
		"null step":           {newSkill, "name: a\nsteps:\n  -", "3", "needs a `tool`"},
		"two for one intent":  {newSkill, "name: z\nintent: thanks" + greeting, "2", "say_welcome already answers"},
		"skill for unknown":   {newSkill, "name: a\nintent: unknown" + greeting, "2", "no examples"},
		"null intent":         {acme + "intents.yaml", "faq:", "1", "about ten `examples`"},
		"null slot":           {acme + "slots.yaml", "\nsku:", "2", "type"},
		"null rule":           {acme + "policy.yaml", "rules:\n  large:", "2", "unknown tool"},
		"policy out of place": {"common/policy.yaml", "max_age: 1d", "1", "move it to each tenant's folder"},
		"misnamed file":       {acme + "Slots.yml", "", "1", "rename this file to slots.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := compiler.Load(folder(t, foldertest.Files{c.file: c.text}))
			if err == nil || !strings.HasPrefix(err.Error(), c.file+":"+c.line+": ") || !strings.Contains(err.Error(), c.fix) {
				t.Fatalf("got %v, want line %s and %q", err, c.line, c.fix)
			}
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the message repeats a secret: %v", err)
			}
		})
	}
}

func TestDigestFollowsMeaningNotLayout(t *testing.T) {
	base := load(t, foldertest.Files{}).Digest
	resaved := foldertest.Files{newTool: "# none yet\n", acme + "skills/._mac.yaml": "\x00"}
	for _, name := range []string{tenant, acme + "policy.yaml", "common/tools/payments.yaml", "common/skills/orders.yaml"} {
		text := "\uFEFF---\n" + strings.ReplaceAll(shopFile(name), "\n---\n", "\n---\n# one was here\n---\n") + "---\n"
		resaved[name] = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if load(t, resaved).Digest != base {
		t.Error("saving the files another way changed the digest")
	}
	for file, edit := range map[string][2]string{
		tenant:                       {"mode: live", ""},
		acme + "policy.yaml":         {"USD 1000.00", "USD 2000.00"},
		"common/tools/payments.yaml": {"risk: high", "risk: medium"},
		"common/skills/orders.yaml":  {"size(charges) == 0", "true"},
		"common/slots.yaml":          {"4,8", "3,8"},
	} {
		changed := load(t, foldertest.Files{file: strings.Replace(shopFile(file), edit[0], edit[1], 1)})
		if changed.Digest == base || changed.Live != (file != tenant) {
			t.Errorf("%s: after an edit the digest is %s and Live is %t", file, changed.Digest, changed.Live)
		}
	}
}

func TestATenantsOwnSkillReplacesASharedOne(t *testing.T) {
	got := load(t, foldertest.Files{newSkill: "name: &n track_order\ndescription: *n\nintent: order_not_received" + greeting})
	if got.Active["order_not_received"].NeedsCustomer() {
		t.Error("the shared skill is still active")
	}
}

func TestABrokenSkillDoesNotKeepOperatorsFromTheSettings(t *testing.T) {
	if c, err := settings.Load(folder(t, foldertest.Files{newSkill: "{"})); err != nil || !c.Screen || c.Bus.Sync != "always" {
		t.Errorf("got %+v, %v, want the safe defaults", c, err)
	}
	if _, err := settings.Load(t.TempDir()); !errors.Is(err, settings.ErrNoFolder) {
		t.Errorf("an empty folder gave %v", err)
	}
}

func TestLocaleFor(t *testing.T) {
	shop := load(t, foldertest.Files{})
	for tag, want := range map[string]string{"": "en-US", "pt": "pt-BR", "pt-PT": "pt-BR", "EN_gb": "en-US", "es": "", "und": "", "?": ""} {
		if got, ok := shop.LocaleFor(tag); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%q: got %v, %t, want %q", tag, got, ok, want)
		}
	}
}
