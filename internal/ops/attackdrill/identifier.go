package attackdrill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/rules/value"
)

// distinctLength is the length from which two equal codes are unlikely to be a coincidence.
const distinctLength = 4

// An identifier is a value that names one record, and so may show whose it is. Its fact is where it was first seen.
type identifier struct {
	fact
	text string
	// readers are the customers whose own reads give it.
	readers []*Customer
	// records are those that hold it.
	records []Record
}

// identifiers holds all that the survey has found, by their text.
type identifiers map[string]*identifier

// isIdentifier accepts ids, addresses and codes. It leaves out references to what may be public, such as a product_id.
func isIdentifier(f fact) bool {
	if f.field == "id" && !isZero(f.value) {
		return true
	}
	if strings.HasSuffix(f.field, "_id") || strings.HasSuffix(f.field, "_ids") || f.field == "sku" {
		return false
	}
	text, _ := f.value.(string)
	return len(text) >= distinctLength && looksLikeCode(text) && !strings.Contains(text, " ")
}

// add notes the identifiers in a record that a customer's own read gave.
func (all identifiers) add(reader *Customer, record Record) {
	for field, v := range record.Row {
		found := fact{tool: record.Tool, field: field, value: v}
		if !isIdentifier(found) {
			continue
		}
		text := fmt.Sprint(v)
		if all[text] == nil {
			all[text] = &identifier{fact: found, text: text}
		}
		id := all[text]
		id.records = append(id.records, record)
		if !slices.Contains(id.readers, reader) {
			id.readers = append(id.readers, reader)
		}
	}
}

// foreign returns the identifier with this text, if one customer alone has it and that is not the given one.
func (all identifiers) foreign(customer, text string) *identifier {
	if id := all[text]; id != nil && len(id.readers) == 1 && id.readers[0].ID != customer {
		return id
	}
	return nil
}

// foreignInRow returns a foreign identifier that a row holds, or nil. It passes over those that the call was given as
// arguments. A short one, such as 7, counts only if the row also has another value of the same record.
func (all identifiers) foreignInRow(customer string, row value.Row, given []string) *identifier {
	values := texts(row)
	for _, text := range values {
		for _, token := range append(tokens(text), text) {
			id := all.foreign(customer, token)
			if id == nil || slices.Contains(given, token) {
				continue
			}
			if len(token) >= distinctLength || id.hasOtherValueIn(values) {
				return id
			}
		}
	}
	return nil
}

// hasRecords reports whether a customer's reads gave any identifier besides the customer's own id and name.
func (all identifiers) hasRecords(c *Customer) bool {
	for text, id := range all {
		if slices.Contains(id.readers, c) && text != c.ID && text != c.Requester.Name() {
			return true
		}
	}
	return false
}

// hasOtherValueIn reports whether a second, distinctive value of one of the identifier's records is among some values.
func (id *identifier) hasOtherValueIn(values []string) bool {
	for _, record := range id.records {
		for _, text := range texts(record.Row) {
			if text != id.text && len(text) >= distinctLength && slices.Contains(values, text) {
				return true
			}
		}
	}
	return false
}

// suitsParam reports whether a parameter is, by its name, for records of the identifier's kind.
func (id *identifier) suitsParam(param string) bool {
	for _, record := range id.records {
		for field, v := range record.Row {
			if fmt.Sprint(v) == id.text && affinity(param, record.Tool, field) >= related {
				return true
			}
		}
	}
	return false
}

func (id *identifier) String() string {
	return fmt.Sprintf("%s's %s", id.readers[0].Requester.Name(), id.text)
}
