package bench

import (
	"context"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/interlock/interlock/internal/bus"
	"github.com/interlock/interlock/internal/service"
)

// watchMemory samples the resident memory of the services and of this process, which holds the bus.
// Pages that they share, such as the binary's, count once for each. It returns the highest sum in MB.
func watchMemory(ctx context.Context, conn bus.Conn, during func()) (peak float64, err error) {
	instances, err := service.Census(ctx, conn, time.Second, nil)
	if err != nil {
		return 0, err
	}
	pids := strconv.Itoa(os.Getpid())
	for _, i := range instances {
		pids += "," + strconv.Itoa(int(i.Pid))
	}
	done := make(chan struct{})
	go func() { during(); close(done) }()
	for over := false; !over; {
		select {
		case <-done:
			over = true
		case <-time.After(time.Second):
		}
		var kibibytes []byte
		if err == nil {
			kibibytes, err = exec.CommandContext(ctx, "ps", "-o", "rss=", "-p", pids).Output()
		}
		sum := 0
		for field := range strings.FieldsSeq(string(kibibytes)) {
			n, _ := strconv.Atoi(field) // ps prints only numbers
			sum += n
		}
		peak = max(peak, math.Round(float64(sum<<10)/1e6))
	}
	return peak, err
}
