//go:build postgres

package deploy

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/test/harness"
)

const (
	repository = "../.."
	deploy     = repository + "/deploy"

	// longestStop is what `up` allows a child with a write in flight.
	longestStop = limit.LongestToolTimeout + 4*limit.Grace
)

func TestMain(m *testing.M) { harness.Main(m, 8) }

// run returns the standard output of a program that must succeed.
func run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	harness.Check(t, err)
	return string(text)
}

var (
	firstPort  = 10_000 + rand.IntN(20_000)
	portsTaken atomic.Int64
)

// freePorts returns the first of n in a row. They are below those that the system hands out, so no other test takes one meanwhile.
func freePorts(n int) int {
	for {
		first, free := firstPort+int(portsTaken.Add(int64(n)))-n, true
		for port := first; free && port < first+n; port++ {
			listener, err := net.Listen("tcp", loopback(port))
			free = err == nil && listener.Close() == nil
		}
		if free {
			return first
		}
	}
}

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

// get returns a page, which must come with the status 200.
func get(t testing.TB, url string) string {
	t.Helper()
	response, err := http.Get(url)
	harness.Check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	harness.Check(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s\n%s", url, response.Status, body)
	}
	return string(body)
}
