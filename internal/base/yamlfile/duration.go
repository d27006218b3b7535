package yamlfile

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Duration is like ParseDuration, but records any error at the node.
func (n Node) Duration(text string) time.Duration {
	d, err := ParseDuration(text)
	n.Check(err)
	return d
}

// ParseDuration reads a positive length of time: one of Go's, such as "90m", or whole days, such as "30d".
func ParseDuration(text string) (time.Duration, error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		if days, err := strconv.ParseUint(number, 10, 16); err == nil {
			text = strconv.FormatUint(days*24, 10) + "h"
		}
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, errors.New("give a length of time here, such as 90m, 24h or 30d")
	}
	return d, nil
}
