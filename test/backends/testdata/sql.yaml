name: find_stripe_customer
risk: low
scope: lookup
params: { email: string }
returns: { one: { id: string } }
sql: SELECT id FROM customers WHERE email = :email
---
name: recent_charges
risk: low
scope: customer
returns:
  many: { id: string, status: string, amount: money, captured: bool, amount_captured: money, amount_refunded: int,
          disputed: bool, created: int, order: optional string }
sql: |
  SELECT id, cents AS amount_minor, 'USD' AS currency, 'succeeded' AS status, TRUE AS captured,
    cents AS amount_captured_minor, 0 AS amount_refunded, FALSE AS disputed, created, '1001' AS "order"
  FROM charges WHERE customer = :customer ORDER BY created DESC LIMIT 2
---
name: get_charge
risk: low
scope: customer
params: { charge_id: string }
returns: { one: { id: string, amount: money } }
sql: SELECT id, cents AS amount_minor, 'USD' AS currency FROM charges WHERE customer = :customer AND id = :charge_id
---
name: refund_charge
risk: high
scope: customer
params: { charge_id: string, amount: money }
returns: { one: { amount: money } }
once: [charge_id]
# A dispute stops the second statement, which must undo the first.
sql: |
  INSERT INTO refunds SELECT id, :amount_minor, :effect_key FROM charges WHERE customer = :customer AND id = :charge_id;
  UPDATE charges SET cents = cents WHERE customer = :customer AND id = :charge_id AND NOT disputed
  RETURNING cents AS amount_minor, 'USD' AS currency
simulate: SELECT cents AS amount_minor, 'USD' AS currency FROM charges WHERE customer = :customer AND id = :charge_id
---
name: all_charges
risk: low
scope: customer
returns: { many: { id: string } }
sql: SELECT id FROM charges WHERE customer = :customer
---
name: stall
risk: low
scope: tenant
timeout: 300ms
returns: { many: { id: string } }
sql: WITH RECURSIVE endless (n) AS (SELECT 1 UNION ALL SELECT n FROM endless) SELECT count(*) AS id FROM endless
