package backtest

import (
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// AnyField lets AssumeVerified take the first of e-mail, phone and id that a row has and the tenant can look up.
// The id comes last because an export's is mostly the helpdesk's own, and may be another customer's in the shop.
const AnyField = "any"

// AssumeVerified marks a field as proven in the rows that don't say either way, and counts them.
func AssumeVerified(rows []ticketfile.Row, t *compiled.Tenant, field string) (assumed int, err error) {
	fields := []string{field}
	if field == AnyField {
		fields = []string{"email", "phone", "id"}
	} else if t.Lookups[field] == nil {
		return 0, fmt.Errorf("--assume-verified=%s: %s finds its customers by %s", field, t.Name, yamlfile.Choices(t.Lookups))
	}
	for i, row := range rows {
		r := row.Requester
		given := map[string]string{"email": r.Email, "phone": r.Phone, "id": r.ID}
		usable := slices.IndexFunc(fields, func(name string) bool { return given[name] != "" && t.Lookups[name] != nil })
		if usable >= 0 && r.Verified == "" && !row.Unverified && row.Err == nil {
			rows[i].Requester.Verified = fields[usable]
			assumed++
		}
	}
	return assumed, nil
}
