package ticketfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A rawRow is a row of a table or of JSON, with its fields still as text.
type rawRow struct {
	where   string
	values  [fieldCount]string
	headers map[string]string
	err     error

	// The rest is set only for JSON, whose rows can differ in their keys.
	has           [fieldCount]bool
	likelyBodyKey string // in a row with no body, the key most likely to hold it
}

var errNoText = errors.New("the row has no text and no id: give it a body, or name its column with --column body=NAME")

// rowsOf checks and converts raw rows. Dates like 03/04/2026 are read in the
// order that the file's other dates show, or else in the given order.
func rowsOf(raw []rawRow, order dateOrder) []Row {
	order = cmp.Or(orderShownBy(raw), order)
	rows := make([]Row, len(raw))
	for i := range raw {
		rows[i] = raw[i].toRow(order)
	}
	return rows
}

func (r *rawRow) toRow(order dateOrder) Row {
	value := func(f field) string { return strings.TrimSpace(r.values[f]) }
	verified, verifiedErr := verifiedField(value(fieldVerified))
	createdAt, timeErr := parseTime(value(fieldCreatedAt), order)
	fromAgent, agentErr := r.flag(fieldFromAgent)
	handBack, handBackErr := r.flag(fieldHandBack)
	return Row{
		Where:          r.where,
		ID:             value(fieldID),
		ConversationID: value(fieldConversation),
		Subject:        r.values[fieldSubject],
		Body:           r.values[fieldBody],
		HTMLPart:       r.values[fieldHTMLPart],
		Language:       languageTag(value(fieldLanguage)),
		Intent:         value(fieldIntent),
		Requester: Requester{
			ID:       value(fieldRequesterID),
			Email:    value(fieldEmail),
			Phone:    value(fieldPhone),
			Verified: verified,
		},
		CreatedAt:  createdAt,
		Headers:    r.headers,
		FromAgent:  fromAgent,
		HandBack:   handBack,
		Unverified: slices.Contains([]string{"0", "false", "no", "nao", "none"}, fold(value(fieldVerified))),
		Expected:   Expected{Status: value(fieldExpectedStatus), Intent: value(fieldExpectedIntent), Reason: value(fieldExpectedReason)},
		Err:        cmp.Or(r.err, verifiedErr, timeErr, agentErr, handBackErr),
	}
}

func (r *rawRow) flag(f field) (bool, error) {
	switch fold(r.values[f]) {
	case "true", "yes", "1", "sim", "si", "verdadeiro", "verdadero":
		return true, nil
	case "", "-", "false", "no", "0", "nao", "falso":
		return false, nil
	}
	return false, fmt.Errorf("%s is %.40q: write true or false", f, r.values[f])
}

// verifiedField refuses "true", which doesn't say what was proven.
func verifiedField(value string) (string, error) {
	switch name := fold(value); name {
	case "id", "email", "phone":
		return name, nil
	case "", "-", "0", "false", "no", "nao", "none", "null", "na":
		return "", nil
	}
	return "", fmt.Errorf("verified is %.40q: write id, email or phone for the one that is proven, or leave it empty", value)
}

// languageTag turns the names that helpdesks export into tags.
func languageTag(value string) string {
	name, _, _ := strings.Cut(value, "(") // "Português (Brasil)"
	switch fold(name) {
	case "english", "ingles":
		return "en"
	case "portuguese", "portugues":
		return "pt"
	case "spanish", "espanol", "espanhol":
		return "es"
	}
	return value
}
