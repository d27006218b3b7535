package erasure

import (
	"regexp"
	"strings"

	"github.com/interlock/interlock/internal/ticket/intake"
	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// The fields of a name. The first three are a requester's, and come from the ticket system. Customer is the back office's id.
const (
	ID       = "id"
	Email    = "email"
	Phone    = "phone"
	Customer = "customer"
)

// Fields lists every field of a name.
var Fields = []string{ID, Email, Phone, Customer}

// A Name is a value in a field. The same value in another field may be somebody else's. Field is empty if it isn't known.
type Name struct{ Field, Value string }

func (n Name) String() string { return strings.TrimSpace(n.Field + " " + n.Value) }

// nameIn returns the name with a field and value, spelt as ingest would have stored it.
func nameIn(field, value string) Name {
	if field == Email {
		value = intake.FoldEmail(value)
	}
	return Name{field, value}
}

// namesOf returns the name that a requester's tickets are filed under, and the others that they gave.
func namesOf(r *pb.Requester) (filed Name, others []Name) {
	if field, proven := r.Proven(); proven != "" {
		filed = Name{field, proven}
	}
	for _, n := range []Name{{Email, r.GetEmail()}, {ID, r.GetId()}, {Phone, r.GetPhone()}} {
		if n.Value == "" || n == filed {
			continue
		}
		if filed.Value == "" {
			filed = n
		} else {
			others = append(others, n)
		}
	}
	return filed, others
}

var (
	phoneNumber      = regexp.MustCompile(`^\+?[0-9 ().-]+$`)
	phonePunctuation = regexp.MustCompile(`[^0-9]`)
)

// likelyFields returns the requester's fields that a value looks fit for, the likeliest first.
func likelyFields(value string) []string {
	switch {
	case strings.Contains(value, "@"):
		return []string{Email}
	case !phoneNumber.MatchString(value):
		return []string{ID}
	case strings.HasPrefix(value, "+"):
		return []string{Phone}
	default:
		return []string{ID, Phone}
	}
}

// normalise gives the same text for two spellings of one name, such as "+1 555" and "1-555".
func normalise(value string) string {
	if phoneNumber.MatchString(value) {
		return phonePunctuation.ReplaceAllString(value, "")
	}
	return strings.ToLower(value)
}
