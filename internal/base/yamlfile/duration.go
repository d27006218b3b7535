package yamlfile

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Duration is ParseDuration for a place in a file.
func (n Node) Duration(text string) time.Duration {
	d, err := ParseDuration(text)
	n.Check(err)
	return d
}

// ParseDuration reads one of Go's durations, or whole days, which must be positive.
func ParseDuration(text string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		text = strconv.FormatUint(days*24, 10) + "h"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("give a length of time here, such as 90m, 24h or 30d")
	}
	return d, nil
}
