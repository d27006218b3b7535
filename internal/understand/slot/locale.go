package slot

import "strings"

// conventions say how a locale writes dates and numbers. What the locale
// doesn't settle is left open: both orders, or no mark.
type conventions struct {
	dayFirst, monthFirst bool
	thousands            byte // the mark between groups of digits, or 0
}

func conventionsOf(locale string) conventions {
	tag := strings.ToLower(strings.ReplaceAll(locale, "_", "-"))
	language, region, _ := strings.Cut(tag, "-")
	switch language {
	case "en":
		switch region {
		case "us":
			return conventions{monthFirst: true, thousands: ','}
		case "gb", "ie", "au", "nz", "in":
			return conventions{dayFirst: true, thousands: ','}
		}
		return conventions{dayFirst: true, monthFirst: true, thousands: ','}
	case "es":
		switch region {
		case "us", "pr":
			return conventions{dayFirst: true, monthFirst: true, thousands: ','}
		case "mx", "pe", "gt", "do", "hn", "ni", "pa", "sv":
			return conventions{dayFirst: true, thousands: ','}
		}
		return conventions{dayFirst: true, thousands: '.'}
	case "pt", "fr", "de", "it", "nl":
		return conventions{dayFirst: true, thousands: '.'}
	}
	return conventions{dayFirst: true, monthFirst: true}
}
