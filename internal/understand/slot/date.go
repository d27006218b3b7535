package slot

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// monthNames has a line for each month, in English, Portuguese and Spanish.
// The Portuguese "set", "out" and "ago" are also English words, so they count
// only in the forms that allow shortMonthNames.
const (
	monthNames = `january|janeiro|enero|jan|ene|` +
		`february|fevereiro|febrero|feb|fev|` +
		`march|mar[cç]o|marzo|mar|` +
		`april|abril|apr|abr|` +
		`mayo|maio|may|mai|` +
		`june|junho|junio|jun|` +
		`july|julho|julio|jul|` +
		`august|agosto|aug|` +
		`september|setembro|sep?tiembre|sept?|` +
		`october|outubro|octubre|oct|` +
		`november|novembro|noviembre|nov|` +
		`december|dezembro|diciembre|dec|dez|dic`
	shortMonthNames = monthNames + `|ago|set|out`
)

// monthPrefixes are the first three letters of each month's names.
var monthPrefixes = [...]string{
	"jan ene", "feb fev", "mar", "apr abr", "may mai", "jun",
	"jul", "aug ago", "sep set", "oct out", "nov", "dec dez dic",
}

// datePattern has an alternative for each way to write a date, in lower case.
// Its groups are named for the parts; a and b are a day and a month in either order.
var datePattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		year  = `(?P<year>(?:19|20)\d\d)`
		short = `(?P<year>(?:19|20)?\d\d)`
		day   = `(?P<day>\d\d?)(?:st|nd|rd|th|º|°)?`
		month = `(?P<month>` + monthNames + `)`
		brief = `(?P<month>` + shortMonthNames + `)`
	)
	return regexp.MustCompile(`\b(?:` + strings.Join([]string{
		year + `[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:t|\b)`,
		`(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/]` + short + `\b`,
		`(?P<a>\d\d?)\.(?P<b>\d\d?)\.` + year + `\b`,
		`(?P<a>\d\d)/(?P<b>\d\d)\b`,
		`(?P<day>\d\d?)[-/]` + brief + `(?:[-/]` + short + `)?\b`,
		day + ` de ` + brief + `\b(?:\.?,? (?:del? )?` + year + `\b)?`,
		day + ` (?:of )?` + month + `\b(?:\.?,? ` + year + `\b)?`,
		month + `\.? (?:the )?` + day + `\b(?:,? ` + year + `\b)?`,
		`(?P<ago>\d{1,3}) (?:days? ago|d[ií]as? atr[aá]s)\b`,
		`(?:h[aá]|faz|hace) (?P<ago>\d{1,3}) d[ií]as?\b`,
		`(?P<word>day before yesterday|antes de (?:ontem|ayer)|anteontem|anteayer|yesterday|ontem|ayer|` +
			`today|hoje|hoy|day after tomorrow|pasado ma[nñ]ana|tomorrow|(?:la |esta )?ma[nñ]ana)\b`,
		`(?P<word>(?:depois de )?amanh(?:ã|a\b))`,
	}, "|") + `)`)
})

// A writtenDate holds the parts of a date as the text spells them.
type writtenDate struct {
	span
	parts map[string]string // by the names of datePattern's groups
}

func writtenDates(text string) []writtenDate {
	pattern := datePattern()
	var dates []writtenDate
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		date := writtenDate{span: span{match[0], match[1]}, parts: map[string]string{}}
		for i, name := range pattern.SubexpNames() {
			if name != "" && match[2*i] >= 0 {
				date.parts[name] = text[match[2*i]:match[2*i+1]]
			}
		}
		dates = append(dates, date)
	}
	return dates
}

func scanDates(text string, c Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		lower := lowerAligned(text)
		for _, d := range writtenDates(lower) {
			if d.joinsMoreDigits(lower, "./") || d.endsInVerb(lower) {
				continue
			}
			for _, t := range d.meanings(c) {
				if !yield(t.Format(time.DateOnly)) {
					return
				}
			}
		}
	}
}

// endsInVerb spots the "may" of "these 2 may be broken".
func (d writtenDate) endsInVerb(text string) bool {
	rest := text[d.end:]
	return strings.HasSuffix(text[:d.end], "may") &&
		(strings.HasPrefix(rest, " be ") || strings.HasPrefix(rest, " have ") || strings.HasPrefix(rest, " not "))
}

// meanings returns the days that d may mean: none, one or two.
func (d writtenDate) meanings(c Context) []time.Time {
	if offset, ok := d.daysFromNow(); ok {
		if c.Now.IsZero() {
			return nil
		}
		return []time.Time{c.Now.AddDate(0, 0, offset)}
	}
	if month := d.parts["month"]; month != "" {
		return d.inYear(monthNumber(month), d.number("day"), c.Now)
	}
	dayFirst := d.inYear(d.number("b"), d.number("a"), c.Now)
	monthFirst := d.inYear(d.number("a"), d.number("b"), c.Now)
	// 25/12 can be read one way only, whatever the locale.
	switch locale := conventionsOf(c.Locale); {
	case !locale.monthFirst && dayFirst != nil:
		return dayFirst
	case !locale.dayFirst && monthFirst != nil:
		return monthFirst
	}
	return append(dayFirst, monthFirst...)
}

func (d writtenDate) daysFromNow() (int, bool) {
	if d.parts["ago"] != "" {
		return -d.number("ago"), true
	}
	switch strings.Join(foldedWords(d.parts["word"]), " ") {
	case "day before yesterday", "antes de ontem", "antes de ayer", "anteontem", "anteayer":
		return -2, true
	case "yesterday", "ontem", "ayer":
		return -1, true
	case "today", "hoje", "hoy", "esta manana":
		return 0, true
	case "tomorrow", "amanha", "manana":
		return 1, true
	case "day after tomorrow", "depois de amanha", "pasado manana":
		return 2, true
	}
	return 0, false // "la mañana" is the morning
}

// inYear returns the given day in d's year, or nothing if there is no such day.
// If d has no year, it takes the year that puts the day nearest to now.
func (d writtenDate) inYear(month, day int, now time.Time) []time.Time {
	var years []int
	switch written := d.parts["year"]; {
	case len(written) == 4:
		years = []int{d.number("year")}
	case written != "" && d.number("year") < 69: // POSIX's pivot, as in package time
		years = []int{2000 + d.number("year")}
	case written != "":
		years = []int{1900 + d.number("year")}
	case !now.IsZero():
		years = []int{now.Year() - 1, now.Year(), now.Year() + 1}
	}
	var nearest []time.Time
	for _, year := range years {
		t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
		if int(t.Month()) != month || t.Day() != day {
			continue
		}
		if nearest == nil || t.Sub(now).Abs() < nearest[0].Sub(now).Abs() {
			nearest = []time.Time{t}
		}
	}
	return nearest
}

// number returns a part's value, or 0, which is no day or month.
func (d writtenDate) number(part string) int {
	n, _ := strconv.Atoi(d.parts[part])
	return n
}

func monthNumber(month string) int {
	if n, err := strconv.Atoi(month); err == nil {
		return n
	}
	for i, prefixes := range monthPrefixes {
		if strings.Contains(prefixes, month[:3]) {
			return i + 1
		}
	}
	return 0
}
