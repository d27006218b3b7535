name: find_user_by_email
risk: low
scope: lookup
params: { email: string }
returns: { one: { id: string } }
sql: SELECT id FROM users WHERE email = :email
---
name: find_user_by_id
risk: low
scope: lookup
params: { id: string }
returns: { one: { id: string } }
sql: SELECT id FROM users WHERE id = :id
---
name: find_payment_methods
description: The customer's own payment methods that fit what they said. An empty id or kind fits any.
risk: low
scope: customer
params: { order_id: string, id: string, kind: string }
returns: { many: { id: string, kind: string, balance: optional money } }
sql: |
  SELECT m.id, m.kind, m.balance_minor, o.currency
  FROM order_summaries o JOIN payment_methods m USING (user_id)
  WHERE user_id = :customer AND o.id = :order_id
    AND :id IN ('', m.id, m.last_four)
    AND (:kind IN ('', m.kind) OR :kind = 'original' AND m.id = o.paid_with)
---
name: list_payment_methods
risk: low
scope: customer
returns: { many: { label: string } }
sql: SELECT id || coalesce(' (ending in ' || last_four || ')', '') AS label FROM payment_methods WHERE user_id = :customer ORDER BY id
---
name: set_account_address
description: Moves no money and redirects no order that is paid for. A second change in a week needs a supervisor.
risk: medium
scope: customer
params: { street: untrusted string, unit: untrusted string, city: untrusted string, state: untrusted string, zip: untrusted string }
sql: |
  UPDATE users SET address1 = :street, address2 = :unit, city = :city, state = :state, zip = :zip, country = 'USA'
  WHERE id = :customer
simulate: SELECT id FROM users WHERE id = :customer
