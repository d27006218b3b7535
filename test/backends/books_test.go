package backends

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock/interlock/test/harness"
)

// books are a target's own records, whatever is in front of them. Nothing in them
// stops or shows a second refund of a charge, so an effect that is repeated can be counted.
type books struct{ *sql.DB }

const booksSchema = `
CREATE TABLE customers (id TEXT PRIMARY KEY, email TEXT NOT NULL);
CREATE TABLE charges (id TEXT PRIMARY KEY, customer TEXT NOT NULL, cents BIGINT NOT NULL, created INTEGER NOT NULL, disputed BOOLEAN NOT NULL);
CREATE TABLE refunds (charge TEXT NOT NULL, cents BIGINT NOT NULL, reference TEXT NOT NULL)`

func openBooks(path string) (books, error) {
	db, err := sql.Open("sqlite", "file:"+path+"?_busy_timeout=60000&_journal_mode=WAL&_synchronous=OFF")
	return books{db}, err
}

func newBooks(t *testing.T) (books, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "books.db")
	b, err := openBooks(path)
	harness.Check(t, err)
	t.Cleanup(func() { _ = b.Close() })
	b.exec(t, booksSchema)
	return b, path
}

func (b books) exec(t *testing.T, statements string, args ...any) {
	t.Helper()
	_, err := b.Exec(statements, args...)
	harness.Check(t, err)
}

type object = map[string]any

func (b books) customers(email string) ([]object, error) {
	return b.list(`SELECT id FROM customers WHERE email = $1`, email)
}

// charges returns those that have the id or the customer, newest first and in Stripe's shape.
func (b books) charges(key string, limit any) ([]object, error) {
	charges, err := b.list(`SELECT id, customer, cents AS amount, created FROM charges WHERE $1 IN (id, customer) ORDER BY created DESC LIMIT $2`, key, limit)
	for _, c := range charges {
		c["currency"], c["status"], c["amount_refunded"], c["metadata"] = "usd", "succeeded", 0, object{"order_id": "1001"}
		c["captured"], c["amount_captured"], c["disputed"] = true, c["amount"], false
	}
	return charges, err
}

// refund reports false for a charge that is disputed or doesn't exist.
func (b books) refund(charge string, cents, reference any) (bool, error) {
	made, err := b.list(`INSERT INTO refunds SELECT id, $2, $3 FROM charges WHERE id = $1 AND NOT disputed RETURNING charge`, charge, cents, reference)
	return len(made) > 0, err
}

func (b books) list(query string, args ...any) ([]object, error) {
	rows, err := b.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	all := []object{}
	for err == nil && rows.Next() {
		row, cells := object{}, make([]any, len(names))
		for i := range cells {
			cells[i] = &cells[i]
		}
		err = rows.Scan(cells...)
		for i, name := range names {
			row[name] = cells[i]
		}
		all = append(all, row)
	}
	if err != nil {
		return nil, err
	}
	return all, rows.Err()
}

// A customer was charged USD 49.90 twice.
type customer struct {
	harness.Customer
	books             books
	id, first, second string
}

// The prefixes of customers' values, by which to find them in logs.
const customerPrefix, chargePrefix, emailSuffix = "cus_", "chg_", "@example.com"

func (tn *tenant) newCustomer(t *testing.T) customer {
	t.Helper()
	n := strings.ToLower(rand.Text()[:10])
	c := customer{harness.Customer{Tenant: tn.name, Email: n + emailSuffix}, tn.books, customerPrefix + n, chargePrefix + n + "1", chargePrefix + n + "2"}
	tn.books.exec(t, fmt.Sprintf(`INSERT INTO customers VALUES ('%s', '%s');
		INSERT INTO charges VALUES ('%s', '%[1]s', 4990, 1000, FALSE), ('%[4]s', '%[1]s', 4990, 1001, FALSE)`, c.id, c.Email, c.first, c.second))
	return c
}

// dispute makes the target refuse a refund that simulation expects to work.
func (c customer) dispute(t *testing.T, charge string) {
	t.Helper()
	c.books.exec(t, `UPDATE charges SET disputed = TRUE WHERE id = $1`, charge)
}

// refunds returns the effect key that came with each refund of USD 49.90.
func (c customer) refunds(t *testing.T, charge string) (keys []string) {
	t.Helper()
	rows, err := c.books.list(`SELECT cents, reference FROM refunds WHERE charge = $1`, charge)
	harness.Check(t, err)
	for _, row := range rows {
		equal[any](t, "cents refunded", row["cents"], int64(4990))
		keys = append(keys, fmt.Sprint(row["reference"]))
	}
	return keys
}

// hasRefunds checks how often the second charge was refunded, and that the first never was.
func (c customer) hasRefunds(t *testing.T, want int) {
	t.Helper()
	equal(t, "refunds of the first and second charge", [2]int{len(c.refunds(t, c.first)), len(c.refunds(t, c.second))}, [2]int{0, want})
}

func (c customer) complains() harness.Ticket { return c.Writes("I was charged twice for my order") }
func (c customer) leaves() harness.Ticket    { return c.Writes("Please cancel my membership") }
