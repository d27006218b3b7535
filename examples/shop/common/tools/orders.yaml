name: get_order
risk: low
scope: customer
params: { order_id: string }
returns:
  one:
    id: string
    summary: string
    status: string
    total: money                  # from the columns total_minor and currency
    expected_on: date
    delivered_on: optional date
    tracking: optional string
    cancel_reason: optional string
sql: SELECT * FROM orders WHERE tenant_id = :tenant AND customer_id = :customer AND id = :order_id
---
name: recent_orders
description: The customer's latest orders, for those who give no number.
risk: low
scope: customer
returns: { many: { id: string, label: string } }
sql: |
  SELECT id, summary AS label FROM orders
  WHERE tenant_id = :tenant AND customer_id = :customer
  ORDER BY placed_on DESC, id LIMIT 10
---
name: cancel_order
description: Cancels an order that has not shipped. Cards are charged on shipping, so no money moves.
risk: medium
scope: customer
params: { order_id: string }
returns: { one: { id: string } }
sql: |
  UPDATE orders SET status = 'cancelled', cancel_reason = 'customer'
  WHERE tenant_id = :tenant AND customer_id = :customer AND id = :order_id AND status IN ('unpaid', 'processing')
  RETURNING id
simulate: |
  SELECT id FROM orders
  WHERE tenant_id = :tenant AND customer_id = :customer AND id = :order_id AND status IN ('unpaid', 'processing')
