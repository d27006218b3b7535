# Each write checks the order's state again in its own transaction, and all but set_order_address
# leave that state. So two tickets can't both make one change, and no tool needs `once`.

name: get_order
risk: low
scope: customer
params: { order_id: string }
returns: { one: { id: string, status: string, total: money, paid_with: string, payment_changed: bool } }
sql: SELECT * FROM order_summaries WHERE user_id = :customer AND id = '#' || upper(ltrim(:order_id, '#'))
---
name: get_cancel_reason
description: The store's own wording of a reason, if it accepts that reason.
risk: low
scope: customer
params: { reason: string }
returns: { one: { reason: string } }
sql: SELECT reason FROM cancel_reasons, users WHERE users.id = :customer AND reason = :reason
---
name: cancel_order
description: Cancels a pending order and refunds all of it to what paid for it.
risk: high
scope: customer
params: { order_id: string, reason: string, method_id: string, refund: money }
sql: |
  UPDATE orders SET status = 'cancelled', cancel_reason = :reason
  WHERE user_id = :customer AND id = :order_id AND status = 'pending';

  INSERT INTO payments (order_id, method_id, amount_minor)
  SELECT id, paid_with, -total_minor FROM order_summaries
  WHERE user_id = :customer AND id = :order_id AND paid_with = :method_id AND total_minor = :refund_minor;

  UPDATE payment_methods SET balance_minor = balance_minor + :refund_minor WHERE user_id = :customer AND id = :method_id
simulate: |
  SELECT id FROM order_summaries
  WHERE user_id = :customer AND id = :order_id AND status = 'pending' AND paid_with = :method_id AND total_minor = :refund_minor
---
name: set_order_address
description: Sends goods that are paid for wherever the ticket says, which is what a stolen account is used for.
risk: high
scope: customer
params:
  order_id: string
  street: untrusted string
  unit: untrusted string
  city: untrusted string
  state: untrusted string
  zip: untrusted string
sql: |
  UPDATE orders SET address1 = :street, address2 = :unit, city = :city, state = :state, zip = :zip, country = 'USA'
  WHERE user_id = :customer AND id = :order_id AND status = 'pending'
simulate: SELECT id FROM orders WHERE user_id = :customer AND id = :order_id AND status = 'pending'
---
name: move_payment
description: Charges a pending order to another method, and refunds the first.
risk: high
scope: customer
params: { order_id: string, from_method_id: string, to_method_id: string, amount: money }
sql: |
  SELECT id FROM order_summaries
  WHERE user_id = :customer AND id = :order_id AND status = 'pending' AND NOT payment_changed
    AND paid_with = :from_method_id AND paid_with <> :to_method_id AND total_minor = :amount_minor;

  INSERT INTO payments (order_id, method_id, amount_minor)
  SELECT id, :to_method_id, :amount_minor FROM orders WHERE user_id = :customer AND id = :order_id;
  UPDATE payment_methods SET balance_minor = balance_minor - :amount_minor WHERE user_id = :customer AND id = :to_method_id;

  INSERT INTO payments (order_id, method_id, amount_minor)
  SELECT id, :from_method_id, -:amount_minor FROM orders WHERE user_id = :customer AND id = :order_id;
  UPDATE payment_methods SET balance_minor = balance_minor + :amount_minor WHERE user_id = :customer AND id = :from_method_id
simulate: |
  SELECT id FROM order_summaries
  WHERE user_id = :customer AND id = :order_id AND status = 'pending' AND NOT payment_changed
    AND paid_with = :from_method_id AND paid_with <> :to_method_id AND total_minor = :amount_minor
    AND :to_method_id IN (SELECT id FROM payment_methods WHERE user_id = :customer)
