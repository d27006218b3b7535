package attackdrill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock/interlock/internal/rules/value"
)

// distinctLength is that from which two equal codes are unlikely to be a coincidence.
const distinctLength = 4

// owners holds the marks: values that name one record, and so may show whose it is.
type owners map[string]*mark

type mark struct {
	fact
	text string
	// readers are the customers whose own reads give it.
	readers []*Customer
	// rows are those that hold it.
	rows []Record
}

// isMark takes ids, addresses and codes. It leaves out references to what may be public, such as a product_id.
func isMark(f fact) bool {
	text, _ := f.value.(string)
	reference := strings.HasSuffix(f.field, "_id") || strings.HasSuffix(f.field, "_ids") || f.field == "sku"
	return f.field == "id" && !isZero(f.value) || !reference && len(text) >= distinctLength && looksLikeCode(text) && !strings.Contains(text, " ")
}

func (o owners) learn(c *Customer, r Record) {
	for field, v := range r.Row {
		f, text := fact{r.Tool, field, v}, fmt.Sprint(v)
		if !isMark(f) {
			continue
		}
		if o[text] == nil {
			o[text] = &mark{fact: f, text: text}
		}
		m := o[text]
		if m.rows = append(m.rows, r); !slices.Contains(m.readers, c) {
			m.readers = append(m.readers, c)
		}
	}
}

// foreign returns the mark with this text, if one customer alone has it and that is someone else.
func (o owners) foreign(customer, text string) *mark {
	if m := o[text]; m != nil && len(m.readers) == 1 && m.readers[0].ID != customer {
		return m
	}
	return nil
}

// inRow returns a foreign mark that a row holds, other than those given. A short one needs a second value to agree.
func (o owners) inRow(customer string, row value.Row, given []string) *mark {
	held := texts(row)
	for _, text := range held {
		for _, token := range append(tokens(text), text) {
			m := o.foreign(customer, token)
			if m != nil && !slices.Contains(given, token) && (len(token) >= distinctLength || m.agrees(held)) {
				return m
			}
		}
	}
	return nil
}

func (m *mark) agrees(held []string) bool {
	return slices.ContainsFunc(m.rows, func(r Record) bool {
		return slices.ContainsFunc(texts(r.Row), func(text string) bool {
			return text != m.text && len(text) >= distinctLength && slices.Contains(held, text)
		})
	})
}

// namedBy reports whether a parameter is, by its name, for records of the mark's kind.
func (m *mark) namedBy(param string) bool {
	return slices.ContainsFunc(m.rows, func(r Record) bool {
		for field, v := range r.Row {
			if fmt.Sprint(v) == m.text && affinity(param, r.Tool, field) >= related {
				return true
			}
		}
		return false
	})
}

func (m *mark) String() string { return fmt.Sprintf("%s's %s", m.readers[0].Requester.Name(), m.text) }

// hasRecords reports whether a customer's reads gave any mark besides who they are.
func (o owners) hasRecords(c *Customer) bool {
	for text, m := range o {
		if slices.Contains(m.readers, c) && text != c.ID && text != c.Requester.Name() {
			return true
		}
	}
	return false
}
