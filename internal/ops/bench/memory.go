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

// Memory is in MB, for the services and for this process, which holds the bus.
type Memory struct {
	// RSS counts the pages that they share, such as the binary's, once for each.
	RSS float64 `json:"rss_mb"`
	// PSS counts them once in all. Only Linux tells it.
	PSS float64 `json:"pss_mb,omitempty"`
}

// watchMemory returns the highest of the samples that it takes each second.
func watchMemory(ctx context.Context, conn bus.Conn, during func()) (peak Memory, err error) {
	instances, err := service.Census(ctx, conn, time.Second, nil)
	if err != nil {
		return peak, err
	}
	pids := []string{strconv.Itoa(os.Getpid())}
	for _, i := range instances {
		pids = append(pids, strconv.Itoa(int(i.Pid)))
	}
	done := make(chan struct{})
	go func() { during(); close(done) }()
	for over := false; !over; {
		select {
		case <-done:
			over = true
		case <-time.After(time.Second):
		}
		var resident []byte
		if err == nil {
			resident, err = exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", strings.Join(pids, ",")).Output()
		}
		peak = Memory{max(peak.RSS, megabytes(strings.Fields(string(resident)))), max(peak.PSS, megabytes(proportional(pids)))}
	}
	return peak, err
}

func proportional(pids []string) (kibibytes []string) {
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%s/smaps_rollup", pid))
		if _, rest, found := strings.Cut(string(rollup), "\nPss:"); found {
			kibibytes = append(kibibytes, strings.Fields(rest)[0])
		}
	}
	return kibibytes
}

func megabytes(kibibytes []string) float64 {
	sum := 0
	for _, text := range kibibytes {
		n, _ := strconv.Atoi(text) // the system wrote it
		sum += n
	}
	return math.Round(float64(sum<<10) / 1e6)
}
