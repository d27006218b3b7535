package bench

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/runtime/service"
)

// Memory is in MB, summed over the services and this process, which runs the bus.
type Memory struct {
	// RSS counts shared pages, such as the binary's, once for each process.
	RSS float64 `json:"rss_mb"`
	// PSS counts shared pages once in all. Only Linux reports it.
	PSS float64 `json:"pss_mb,omitempty"`
}

// peakMemory runs work, samples the memory each second and at the end, and returns the highest samples.
func peakMemory(ctx context.Context, conn bus.Conn, work func()) (Memory, error) {
	pids, err := processIDs(ctx, conn)
	if err != nil {
		return Memory{}, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	var peak Memory
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		case <-time.After(time.Second):
		}
		rss, err := totalRSS(ctx, pids)
		if err != nil {
			<-done // the caller reads what work writes
			return Memory{}, err
		}
		peak.RSS = max(peak.RSS, rss)
		peak.PSS = max(peak.PSS, totalPSS(pids))
	}
	return peak, nil
}

// processIDs returns the ids of this process and of the services.
func processIDs(ctx context.Context, conn bus.Conn) ([]string, error) {
	instances, err := service.Census(ctx, conn, time.Second, nil)
	if err != nil {
		return nil, fmt.Errorf("asking which services are running: %w", err)
	}
	pids := []string{strconv.Itoa(os.Getpid())}
	for _, instance := range instances {
		pids = append(pids, strconv.Itoa(int(instance.Pid)))
	}
	return pids, nil
}

func totalRSS(ctx context.Context, pids []string) (float64, error) {
	output, err := exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strings.Join(pids, ",")).Output()
	if err != nil {
		return 0, fmt.Errorf("running ps: %w", err)
	}
	return sumAsMegabytes(strings.Fields(string(output))), nil
}

func totalPSS(pids []string) float64 {
	var kibibytes []string
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%s/smaps_rollup", pid)) // only Linux has this file
		if _, rest, found := strings.Cut(string(rollup), "\nPss:"); found {
			kibibytes = append(kibibytes, strings.Fields(rest)[0])
		}
	}
	return sumAsMegabytes(kibibytes)
}

func sumAsMegabytes(kibibytes []string) float64 {
	sum := 0
	for _, text := range kibibytes {
		n, _ := strconv.Atoi(text) // the operating system wrote these numbers
		sum += n
	}
	return math.Round(float64(sum<<10) / 1e6)
}
