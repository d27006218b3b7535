# The item slots are optional so that a customer who names no number is shown the order's own.

name: return_delivered_items
intent: return_items
needs:
  order_id: {}
  item_ids: { optional: true }
  payment_id: { optional: true }
  payment_kind: { optional: true }
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else: { ask: { en: "We can't find that order on your account. Could you check its number?" } }
  - require: order.status == 'delivered'
    else:
      reply:
        en: We can take back items of an order only while its status is "delivered", and that of order {{ order.id }} is "{{ order.status }}".
  - id: items
    tool: list_items
    args: { order_id: order.id }
  - id: returned
    tool: match_items
    args: { order_id: order.id, item_ids: slots.item_ids }
    require: size(returned) > 0 && size(returned) == size(slots.item_ids)
    else:
      ask:
        en: >-
          Order {{ order.id }} holds {{ items.map(i, i.label) }}. Please write again with the order's number,
          and give the number of each item to return once.
  - id: wallet
    tool: list_payment_methods
  - id: methods
    tool: find_payment_methods
    args:
      order_id: order.id
      id: "has(slots.payment_id) ? slots.payment_id : ''"
      kind: "has(slots.payment_kind) ? slots.payment_kind : ''"
    require: size(methods) == 1
    else:
      ask:
        en: >-
          Where should the refund go? Your account has {{ wallet.map(m, m.label) }}.
          Please write again with your whole request and one of them.
  - require: methods[0].id == order.paid_with || methods[0].kind == 'gift_card'
    else: { reply: { en: "We can refund order {{ order.id }} only to {{ order.paid_with }}, which paid for it, or to a gift card of yours." } }
  - tool: request_return
    args: { order_id: order.id, lines: "returned.map(r, r.line)", method_id: "methods[0].id", refund: "returned[0].total" }
  - tool: send_ticket_reply
    reply:
      en: >-
        We will e-mail you how to send back {{ returned.map(r, r.label) }}.
        The refund of {{ returned[0].total }} will go to {{ methods[0].id }}.
---
name: exchange_delivered_items
intent: exchange_items
needs:
  order_id: {}
  item_ids: { optional: true }
  old_item_ids: { optional: true }
  new_item_ids: { optional: true }
  payment_id: { optional: true }
  payment_kind: { optional: true }
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else: { ask: { en: "We can't find that order on your account. Could you check its number?" } }
  - require: order.status == 'delivered'
    else:
      reply:
        en: We can exchange items of an order only while its status is "delivered", and that of order {{ order.id }} is "{{ order.status }}".
  - id: items
    tool: list_items
    args: { order_id: order.id }
  - id: alternatives
    tool: list_alternatives
    args: { order_id: order.id, item_ids: slots.item_ids }
    require: size(alternatives.labels) > 0
    else:
      ask:
        en: >-
          Order {{ order.id }} holds {{ items.map(i, i.label) }}. Please write again with the order's number
          and those of the items to replace, and we will list any others that are in stock.
  - id: swaps
    tool: match_swaps
    args: { order_id: order.id, old_item_ids: slots.old_item_ids, new_item_ids: slots.new_item_ids }
    # There is no second chance, so every number in the ticket must be in a pair that we understood.
    require: >-
      size(swaps) == size(slots.old_item_ids) && size(swaps) == size(slots.new_item_ids) && 2 * size(swaps) == size(slots.item_ids) &&
      swaps.all(s, s.other_variant && s.available)
    else:
      ask:
        en: >-
          We can replace an item only with another version of the same product that is in stock:
          {{ alternatives.labels }}. We can do so once for each order, so please write again
          with the order's number and every change, each as "OLD NUMBER for NEW NUMBER".
  - id: wallet
    tool: list_payment_methods
  - id: methods
    tool: find_payment_methods
    args:
      order_id: order.id
      id: "has(slots.payment_id) ? slots.payment_id : ''"
      kind: "has(slots.payment_kind) ? slots.payment_kind : ''"
    require: size(methods) == 1
    else:
      ask:
        en: >-
          How should we settle the price difference? Your account has {{ wallet.map(m, m.label) }}.
          Please write again with your whole request and one of them.
  - require: "!has(methods[0].balance) || methods[0].balance >= swaps[0].difference"
    else: { reply: { en: "Your gift card holds {{ methods[0].balance }}, which doesn't cover the difference of {{ swaps[0].difference }}." } }
  - tool: request_exchange
    args:
      order_id: order.id
      lines: swaps.map(s, s.line)
      new_item_ids: swaps.map(s, s.new_item_id)
      method_id: methods[0].id
      difference: swaps[0].difference
  - tool: send_ticket_reply
    reply:
      en: >-
        You will get {{ swaps.map(s, s.new_label) }}, and we will e-mail you how to send back what you have. The difference of
        {{ swaps[0].difference < money('USD 0') ? money('USD 0') - swaps[0].difference : swaps[0].difference }}
        {{ swaps[0].difference < money('USD 0') ? 'goes back to' : 'is charged to' }} {{ methods[0].id }}.
---
name: change_pending_items
intent: change_order_items
needs:
  order_id: {}
  item_ids: { optional: true }
  old_item_ids: { optional: true }
  new_item_ids: { optional: true }
  payment_id: { optional: true }
  payment_kind: { optional: true }
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else: { ask: { en: "We can't find that order on your account. Could you check its number?" } }
  - require: order.status == 'pending'
    else:
      reply:
        en: We can change what is in an order only while its status is "pending", and that of order {{ order.id }} is "{{ order.status }}".
  - id: items
    tool: list_items
    args: { order_id: order.id }
  - id: alternatives
    tool: list_alternatives
    args: { order_id: order.id, item_ids: slots.item_ids }
    require: size(alternatives.labels) > 0
    else:
      ask:
        en: >-
          Order {{ order.id }} holds {{ items.map(i, i.label) }}. Please write again with the order's number
          and those of the items to replace, and we will list any others that are in stock.
  - id: swaps
    tool: match_swaps
    args: { order_id: order.id, old_item_ids: slots.old_item_ids, new_item_ids: slots.new_item_ids }
    # There is no second chance, so every number in the ticket must be in a pair that we understood.
    require: >-
      size(swaps) == size(slots.old_item_ids) && size(swaps) == size(slots.new_item_ids) && 2 * size(swaps) == size(slots.item_ids) &&
      swaps.all(s, s.other_variant && s.available)
    else:
      ask:
        en: >-
          We can replace an item only with another version of the same product that is in stock:
          {{ alternatives.labels }}. We can do so once for each order, so please write again
          with the order's number and every change, each as "OLD NUMBER for NEW NUMBER".
  - id: wallet
    tool: list_payment_methods
  - id: methods
    tool: find_payment_methods
    args:
      order_id: order.id
      id: "has(slots.payment_id) ? slots.payment_id : ''"
      kind: "has(slots.payment_kind) ? slots.payment_kind : ''"
    require: size(methods) == 1
    else:
      ask:
        en: >-
          How should we settle the price difference? Your account has {{ wallet.map(m, m.label) }}.
          Please write again with your whole request and one of them.
  - require: "!has(methods[0].balance) || methods[0].balance >= swaps[0].difference"
    else: { reply: { en: "Your gift card holds {{ methods[0].balance }}, which doesn't cover the difference of {{ swaps[0].difference }}." } }
  - tool: replace_items
    args:
      order_id: order.id
      lines: swaps.map(s, s.line)
      new_item_ids: swaps.map(s, s.new_item_id)
      method_id: methods[0].id
      difference: swaps[0].difference
  - tool: send_ticket_reply
    reply:
      en: >-
        Order {{ order.id }} now has {{ swaps.map(s, s.new_label) }}, and can no longer be changed or cancelled. The difference of
        {{ swaps[0].difference < money('USD 0') ? money('USD 0') - swaps[0].difference : swaps[0].difference }}
        {{ swaps[0].difference < money('USD 0') ? 'goes back to' : 'is charged to' }} {{ methods[0].id }}.
