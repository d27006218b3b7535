package source

import (
	"strconv"
	"strings"
	"time"
)

// Duration reads one of Go's durations, or whole days. It records a problem unless that is positive.
func (n Node) Duration(text string) time.Duration {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		text = strconv.FormatUint(days*24, 10) + "h"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		n.Errorf("give a length of time here, such as 90m, 24h or 30d")
	}
	return d
}
