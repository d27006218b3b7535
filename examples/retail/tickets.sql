-- Gives the lines of tickets.jsonl: model-written tickets about orders in the loaded data.
WITH
  first_items AS (
    SELECT u.email, o.id, o.status, i.item_id,
      (SELECT min(id) FROM variants WHERE product_id = i.product_id AND id <> i.item_id AND available) AS other_item
    FROM order_summaries o JOIN users u ON u.id = o.user_id JOIN order_lines i ON i.order_id = o.id AND i.line = 1
    WHERE o.paid_with NOT LIKE 'gift%' AND other_item IS NOT NULL
  ),
  numbered AS (SELECT *, row_number() OVER (PARTITION BY status ORDER BY id) AS n FROM first_items),
  drafts (id, status, n, body) AS (VALUES
    ('R-1', 'pending',   1, 'Please cancel order {order}. I no longer need it.'),
    ('R-2', 'delivered', 1, 'I would like to return item {item} from order {order}. Refund it to my original payment method.'),
    ('R-3', 'delivered', 2, 'Order {order} arrived. Can I exchange {item} for {other}? Use my original payment method.'),
    ('R-4', 'pending',   2, 'Please ship order {order} to 12 Harbor Lane, Apt 4, Portland, ME 04101 instead.'),
    ('R-5', 'pending',   2, 'I have moved. Please update the address on my account to 12 Harbor Lane, Portland, ME 04101.'),
    ('R-6', 'delivered', 1, 'Cancel order {order}, I ordered it by mistake.'),
    ('R-7', 'delivered', 1, 'I want to return something from order {order}.')
  )
SELECT json_object('id', d.id, 'requester', json_object('email', email, 'verified', 'email'),
  'body', replace(replace(replace(body, '{order}', o.id), '{item}', item_id), '{other}', other_item))
FROM drafts d JOIN numbered o USING (status, n)
ORDER BY d.id;
