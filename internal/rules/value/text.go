package value

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/interlock/interlock/internal/base/money"
)

// Parse reads a value from its text.
func (t Type) Parse(s string) (any, error) {
	switch t {
	case Int:
		return strconv.ParseInt(s, 10, 64)
	case Bool:
		return strconv.ParseBool(s)
	case Money:
		return money.Parse(s)
	case Date:
		at, err := parseTime(s)
		return Day(at), err
	case Timestamp:
		at, err := parseTime(s)
		return at.UTC(), err
	case StringList, IntList:
		return t.parseList(s)
	default:
		if !utf8.ValidString(s) {
			return nil, errors.New("the text is not UTF-8")
		}
		return s, nil
	}
}

// Day returns the Date on which t falls in its own time zone.
func Day(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }

// timeLayouts are those that databases write, with a space or a T. A time without a zone is in UTC.
var timeLayouts = []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z07", "2006-01-02T15:04"}

func parseTime(s string) (time.Time, error) {
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.Replace(s, " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date or time in ISO 8601", s)
}

// plainText writes any value that a database driver, a JSON decoder or this package gives.
func plainText(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case []byte:
		return string(v)
	case []any:
		return listText(v)
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case time.Time:
		return v.Format(time.RFC3339Nano)
	default:
		return fmt.Sprint(v)
	}
}

// Text writes a value as Parse reads it.
func (t Type) Text(v any) string {
	if day, ok := v.(time.Time); ok && t == Date {
		return day.Format(time.DateOnly)
	}
	return plainText(v)
}
