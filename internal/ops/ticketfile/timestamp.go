package ticketfile

import (
	"fmt"
	"net/mail"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A dateOrder says how to read 03/04/2026. Zero means that nothing tells.
type dateOrder int

const (
	dayFirst dateOrder = 1 << iota
	monthFirst
	bothOrders = dayFirst | monthFirst // the file contradicts itself
)

var numericDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b`)
})

// orderOf returns the order of a numeric date that can be read in one way only.
func orderOf(value string) dateOrder {
	m := numericDate().FindStringSubmatch(value)
	if m == nil {
		return 0
	}
	a, _ := strconv.Atoi(m[1])
	b, _ := strconv.Atoi(m[2])
	switch {
	case a > 12 && b <= 12:
		return dayFirst
	case b > 12 && a <= 12:
		return monthFirst
	}
	return 0
}

func orderShownBy(records []record) dateOrder {
	var order dateOrder
	for i := range records {
		order |= orderOf(strings.TrimSpace(records[i].values[fieldCreatedAt]))
	}
	return order
}

// orderImpliedBy knows that Portuguese and Spanish exports put the day first.
func orderImpliedBy(header string) dateOrder {
	name := fold(header)
	for _, word := range [...]string{"cria", "creado", "creacion", "data", "fecha"} {
		if strings.Contains(name, word) {
			return dayFirst
		}
	}
	return 0
}

// parseTime reads a time as exports write it. One with no zone is in UTC.
func parseTime(value string, order dateOrder) (time.Time, error) {
	if value == "" {
		return time.Time{}, nil
	}
	if t, err := time.Parse(time.RFC3339, value); err == nil {
		return t.UTC(), nil
	}
	const fix = "write it like 2026-03-04T15:04:05Z, or skip the column with --column created_at="
	iso, ok := yearFirst(value, order)
	if !ok {
		return time.Time{}, fmt.Errorf("created_at %.40q may have the day or the month first: %s", value, fix)
	}
	t, ok := parseLayouts(iso)
	if !ok {
		return time.Time{}, fmt.Errorf("created_at %.40q is not a time: %s", value, fix)
	}
	return t.UTC(), nil
}

// yearFirst rewrites a leading 03/04/2026 in ISO order, if that can be known.
func yearFirst(value string, order dateOrder) (string, bool) {
	m := numericDate().FindStringSubmatch(value)
	if m == nil {
		return value, true
	}
	if own := orderOf(value); own != 0 {
		order = own
	}
	day, month, year := m[1], m[2], m[3]
	switch {
	case order == monthFirst:
		day, month = month, day
	case order != dayFirst && strings.TrimLeft(day, "0") != strings.TrimLeft(month, "0"):
		return "", false
	}
	if len(year) == 2 {
		year = "20" + year
	}
	return year + "-" + month + "-" + day + value[len(m[0]):], true
}

func parseLayouts(value string) (time.Time, bool) {
	if n, err := strconv.ParseInt(value, 10, 64); err == nil && n > 0 {
		switch len(value) {
		case 10:
			return time.Unix(n, 0), true
		case 13:
			return time.UnixMilli(n), true
		}
	}
	spaced := strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(value, ",", " "))), " ")
	for _, layout := range timeLayouts() {
		if t, err := time.Parse(layout, spaced); err == nil {
			return t, true
		}
	}
	t, err := mail.ParseDate(value)
	return t, err == nil
}

// timeLayouts has no zone names but UTC and GMT, since "CST" and its like mean
// different offsets in different countries.
var timeLayouts = sync.OnceValue(func() []string {
	var layouts []string
	for _, date := range []string{"2006-1-2", "2006/1/2", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06"} {
		layouts = append(layouts, date)
		for _, clock := range []string{" 15:04:05", " 15:04", "T15:04:05", "T15:04", " 3:04:05 PM", " 3:04 PM"} {
			for _, zone := range []string{"", " UTC", " GMT", " Z0700", "Z0700", " Z07:00", "Z07:00", "Z07"} {
				layouts = append(layouts, date+clock+zone)
			}
		}
	}
	return layouts
})
