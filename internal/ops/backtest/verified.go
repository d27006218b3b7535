package backtest

import (
	"fmt"
	"slices"

	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/ops/ticketfile"
	"github.com/interlock/interlock/internal/tenant/compiled"
)

// AnyField lets AssumeVerified take the first of e-mail, phone and id that a row has and the tenant can look up.
// The id comes last because an exported id is mostly the helpdesk's own, and may be another customer's in the shop.
const AnyField = "any"

// AssumeVerified marks a field of the requester as proven in the rows that don't say either way, and counts those rows.
func AssumeVerified(rows []ticketfile.Row, t *compiled.Tenant, field string) (assumed int, err error) {
	fields := []string{field}
	if field == AnyField {
		fields = []string{"email", "phone", "id"}
	} else if t.Lookups[field] == nil {
		return 0, fmt.Errorf("--assume-verified=%s: %s finds its customers by %s", field, t.Name, yamlfile.Choices(t.Lookups))
	}
	for i, row := range rows {
		saysEitherWay := row.Requester.Verified != "" || row.Unverified
		if saysEitherWay || row.Err != nil {
			continue
		}
		given := map[string]string{"email": row.Requester.Email, "phone": row.Requester.Phone, "id": row.Requester.ID}
		usable := slices.IndexFunc(fields, func(name string) bool { return given[name] != "" && t.Lookups[name] != nil })
		if usable >= 0 {
			rows[i].Requester.Verified = fields[usable]
			assumed++
		}
	}
	return assumed, nil
}
