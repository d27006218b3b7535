//go:build postgres

package deploy

import (
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/interlock/interlock/internal/runtime/seal"
	"github.com/interlock/interlock/test/harness"
)

func setting(t *testing.T, unit, key string) string {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + key + `=(.*)$`).FindStringSubmatch(read(t, deploy+"/systemd/"+unit))
	if match == nil {
		t.Fatalf("%s has no %s", unit, key)
	}
	return match[1]
}

func TestDeployUnitsAreValid(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	binary := strings.TrimSpace(shop.Script(t, "command -v interlock"))
	for _, unit := range []string{"interlock.service", "interlock@.service"} {
		file := shop.Write(t, unit, strings.ReplaceAll(read(t, deploy+"/systemd/"+unit), "/usr/bin/interlock", binary))
		// A misspelt key is only a warning.
		out, err := exec.Command("systemd-analyze", "verify", file).CombinedOutput()
		if err != nil || strings.Contains(string(out), "interlock") {
			t.Errorf("%s: %v\n%s", unit, err, out)
		}
		if stop, _ := time.ParseDuration(setting(t, unit, "TimeoutStopSec")); stop <= longestStop || setting(t, unit, "KillMode") != "mixed" {
			t.Errorf("%s would cut off a write in flight", unit)
		}
	}
}

func TestDeployUnitsStartReloadAndStop(t *testing.T) {
	t.Parallel()
	shop := harness.NewShop(t)
	shop.Edit(t, "interlock.yaml", "127.0.0.1:4222", "127.0.0.1:0")
	shop.Edit(t, "interlock.yaml", "127.0.0.1:7400", "127.0.0.1:0")
	first := freePorts(len(seal.Services) + 1)
	extra := loopback(first + len(seal.Services))
	command := func(unit, key string) []string {
		expand := strings.NewReplacer("9461", strconv.Itoa(first), "%i", "risk", "$FLAGS", "--http "+extra)
		return strings.Fields(expand.Replace(setting(t, unit, key)))[1:]
	}
	eachHasItsPort := func() {
		t.Helper()
		status := shop.Run(t, "status").Stdout
		for i, name := range seal.Services {
			if !regexp.MustCompile(name + ` .*` + loopback(first+i)).MatchString(status) {
				t.Fatalf("%s is not on %s:\n%s", name, loopback(first+i), status)
			}
			harness.Contains(t, get(t, "http://"+loopback(first+i)+"/metrics"), "interlock_halted")
		}
	}

	up := shop.Start(t, command("interlock.service", "ExecStart")...)
	up.AwaitOutput(t, "Interlock is ready")
	eachHasItsPort()
	shop.Run(t, command("interlock.service", "ExecReload")...)
	eachHasItsPort()

	one := shop.Start(t, command("interlock@.service", "ExecStart")...)
	one.AwaitLog(t, `"msg":"ready"`)
	harness.Contains(t, get(t, "http://"+extra+"/metrics"), `interlock_queue_lag{queue="risk"`)
	one.Stop(t)
	up.Stop(t)
}
