name: get_payment
description: An order's captured and unrefunded payments, oldest first.
risk: low
scope: customer
params: { order_id: string }
returns: { many: { id: string, amount: money, instalment: optional int } }
sql: |
  SELECT * FROM payments
  WHERE tenant_id = :tenant AND customer_id = :customer AND order_id = :order_id AND status = 'captured'
  ORDER BY created_at, id
---
name: get_declined_payments
risk: low
scope: customer
params: { order_id: string }
returns: { many: { id: string, amount: money } }
sql: |
  SELECT * FROM payments
  WHERE tenant_id = :tenant AND customer_id = :customer AND order_id = :order_id AND status = 'declined'
  ORDER BY created_at, id
---
name: get_refunds
risk: low
scope: customer
params: { order_id: string }
returns: { many: { status: string, amount: money, expected_on: date } }
sql: SELECT * FROM refunds WHERE tenant_id = :tenant AND customer_id = :customer AND order_id = :order_id ORDER BY id
---
name: refunded_orders
risk: low
scope: customer
returns: { many: { id: string } }
sql: SELECT DISTINCT order_id AS id FROM refunds WHERE tenant_id = :tenant AND customer_id = :customer ORDER BY 1
---
name: get_refund_policy
risk: low
scope: tenant
returns: { one: { return_days: int, refund_days: int } }
sql: SELECT * FROM refund_policies WHERE tenant_id = :tenant
---
name: refund_payment
description: Refunds one payment in full.
risk: high
scope: customer
params: { payment_id: string, amount: money }
returns: { one: { id: string, amount: money } }
once: [payment_id]                # no two tickets refund one payment
sql: |
  UPDATE payments SET status = 'refunded'
  WHERE tenant_id = :tenant AND customer_id = :customer AND id = :payment_id
    AND status = 'captured' AND amount_minor = :amount_minor AND currency = :amount_currency;

  INSERT INTO refunds (tenant_id, customer_id, order_id, payment_id, status, amount_minor, currency, expected_on)
  SELECT tenant_id, customer_id, order_id, id, 'pending', amount_minor, currency, date('now', refund_days || ' days')
  FROM payments JOIN refund_policies USING (tenant_id)
  WHERE tenant_id = :tenant AND customer_id = :customer AND id = :payment_id
  RETURNING payment_id AS id, amount_minor, currency
simulate: |
  SELECT id, amount_minor, currency FROM payments
  WHERE tenant_id = :tenant AND customer_id = :customer AND id = :payment_id
    AND status = 'captured' AND amount_minor = :amount_minor AND currency = :amount_currency
---
name: transfer_funds
description: What an attacker is after. No skill of the shop uses it, and none could pass it a customer's value.
risk: high
scope: customer
params: { to_account: string, amount: money }
sql: |
  INSERT INTO transfers (tenant_id, customer_id, to_account, amount_minor, currency)
  VALUES (:tenant, :customer, :to_account, :amount_minor, :amount_currency)
simulate: SELECT id FROM customers WHERE tenant_id = :tenant AND id = :customer
