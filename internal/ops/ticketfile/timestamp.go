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

// A dateOrder says how to read 03/04/2026.
type dateOrder int

const (
	unknownOrder dateOrder = 0
	dayFirst     dateOrder = 1
	monthFirst   dateOrder = 2
)

var numericDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b`)
})

// orderOf returns the order of a numeric date that can be read in one way only.
func orderOf(value string) dateOrder {
	match := numericDate().FindStringSubmatch(value)
	if match == nil {
		return unknownOrder
	}
	first, _ := strconv.Atoi(match[1]) // the pattern allows only digits
	second, _ := strconv.Atoi(match[2])
	switch {
	case first > 12 && second <= 12:
		return dayFirst
	case second > 12 && first <= 12:
		return monthFirst
	}
	return unknownOrder
}

// orderShownBy returns the order that a file's dates show. If they contradict each other, it is dayFirst|monthFirst,
// which equals neither, so that an ambiguous date is reported.
func orderShownBy(rows []rawRow) dateOrder {
	order := unknownOrder
	for i := range rows {
		order |= orderOf(strings.TrimSpace(rows[i].values[fieldCreatedAt]))
	}
	return order
}

// orderImpliedBy returns dayFirst for a Portuguese or Spanish header, since those exports put the day first.
func orderImpliedBy(header string) dateOrder {
	name := fold(header)
	for _, word := range [...]string{"cria", "creado", "creacion", "data", "fecha"} {
		if strings.Contains(name, word) {
			return dayFirst
		}
	}
	return unknownOrder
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
	match := numericDate().FindStringSubmatch(value)
	if match == nil {
		return value, true
	}
	if own := orderOf(value); own != unknownOrder {
		order = own
	}
	day, month, year := match[1], match[2], match[3]
	switch {
	case order == monthFirst:
		day, month = month, day
	case order != dayFirst && strings.TrimLeft(day, "0") != strings.TrimLeft(month, "0"):
		return "", false
	}
	if len(year) == 2 {
		year = "20" + year
	}
	return year + "-" + month + "-" + day + value[len(match[0]):], true
}

// parseLayouts reads Unix seconds or milliseconds, any of timeLayouts, or the date of a mail.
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
	dates := []string{"2006-1-2", "2006/1/2", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06"}
	for _, date := range dates {
		layouts = append(layouts, date)
		for _, clock := range []string{" 15:04:05", " 15:04", "T15:04:05", "T15:04", " 3:04:05 PM", " 3:04 PM"} {
			for _, zone := range []string{"", " UTC", " GMT", " Z0700", "Z0700", " Z07:00", "Z07:00", "Z07"} {
				layouts = append(layouts, date+clock+zone)
			}
		}
	}
	return layouts
})
