name: find_customer
risk: low
scope: lookup
params: { email: string }
returns: { one: { id: string } }
sql: SELECT id FROM customers WHERE email = :email
---
name: get_order
risk: low
scope: customer
returns: { one: { id: string } }
sql: SELECT order_id AS id FROM customers WHERE id = :customer
---
name: voucher
risk: medium
unasked: true
scope: customer
params: { order_id: string }
returns: { one: { order_id: string } }
sql: INSERT INTO effects SELECT 'voucher', order_id, :effect_key FROM customers WHERE id = :customer AND order_id = :order_id RETURNING order_id
simulate: SELECT order_id FROM customers WHERE id = :customer AND order_id = :order_id
---
name: cancel
risk: medium
unasked: true
scope: customer
params: { order_id: string }
returns: { one: { order_id: string } }
once: [order_id]
sql: INSERT INTO effects SELECT 'cancel', order_id, :effect_key FROM customers WHERE id = :customer AND order_id = :order_id RETURNING order_id
simulate: SELECT order_id FROM customers WHERE id = :customer AND order_id = :order_id
---
name: refund
risk: high
scope: customer
params: { order_id: string }
returns: { one: { order_id: string } }
sql: INSERT INTO effects SELECT 'refund', order_id, :effect_key FROM customers WHERE id = :customer AND order_id = :order_id RETURNING order_id
simulate: SELECT order_id FROM customers WHERE id = :customer AND order_id = :order_id
