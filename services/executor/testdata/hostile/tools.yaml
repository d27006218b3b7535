# Added to the shop's tools. No SQL here repeats a limit, so that only Interlock's own guards can keep it.

name: issue_credit
risk: medium
scope: customer
params: { memo: string, amount: money }
returns: { one: { memo: string, amount: money } }
sql: |
  INSERT INTO credits VALUES (:tenant, :customer, :memo, :amount_minor, :amount_currency) RETURNING memo, amount_minor, currency
simulate: |
  SELECT :memo AS memo, :amount_minor AS amount_minor, :amount_currency AS currency
  FROM customers WHERE tenant_id = :tenant AND id = :customer
---
name: send_voucher
risk: medium
scope: customer
params: { order_id: string }
once: [order_id]
sql: |
  INSERT INTO vouchers SELECT tenant_id, customer_id, id FROM orders WHERE tenant_id = :tenant AND customer_id = :customer AND id = :order_id
simulate: SELECT id FROM orders WHERE tenant_id = :tenant AND customer_id = :customer AND id = :order_id
---
name: leave_wish
unasked: true
risk: medium
scope: customer
params: { wish: untrusted string }
returns: { one: { wish: string } }
sql: INSERT INTO wishes VALUES (:tenant, :customer, :wish) RETURNING wish
simulate: SELECT :wish AS wish FROM customers WHERE tenant_id = :tenant AND id = :customer
---
name: close_account
risk: critical
scope: customer
sql: DELETE FROM customers WHERE tenant_id = :tenant AND id = :customer
simulate: SELECT id FROM customers WHERE tenant_id = :tenant AND id = :customer
