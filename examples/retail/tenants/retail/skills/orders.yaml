# No skill guesses which order is meant, and someone else's gets the same answer as one that doesn't exist.

name: cancel_pending_order
intent: cancel_order
needs:
  order_id: {}
  cancel_reason: { optional: true }   # so that nobody is asked why about an order that can't be cancelled
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else: { ask: { en: "We can't find that order on your account. Could you check its number?" } }
  - require: order.status == 'pending'
    else:
      reply:
        en: We can cancel an order only while its status is "pending", and that of order {{ order.id }} is "{{ order.status }}".
  - id: accepted
    tool: get_cancel_reason
    args: { reason: "has(slots.cancel_reason) ? slots.cancel_reason : ''" }
    else:
      ask:
        en: >-
          We can cancel order {{ order.id }} if it is no longer needed or was ordered by mistake.
          If so, please write again with its number and that reason.
  - tool: cancel_order
    args: { order_id: order.id, reason: accepted.reason, method_id: order.paid_with, refund: order.total }
  - tool: send_ticket_reply
    reply:
      en: >-
        We have cancelled order {{ order.id }}. Your {{ order.total }}
        {{ order.paid_with.startsWith('gift_card') ? 'is back on your gift card' : 'will be back with you in 5 to 7 business days' }}.
---
name: change_order_address
intent: change_order_address
needs: { order_id: {}, street: {}, unit: {}, city: {}, state: {}, zip: {} }
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else: { ask: { en: "We can't find that order on your account. Could you check its number?" } }
  - require: order.status == 'pending'
    else:
      reply:
        en: We can redirect an order only while its status is "pending", and that of order {{ order.id }} is "{{ order.status }}".
  # A supervisor approves this too, but only the customer can tell whether the address was read right.
  - confirm:
      en: >-
        Do you want us to send order {{ order.id }} to
        "{{ slots.street }}{{ slots.unit == '' ? '' : ', ' }}{{ slots.unit }}, {{ slots.city }}, {{ slots.state }} {{ slots.zip }}"?
        Please answer yes or no.
  - tool: set_order_address
    args: { order_id: order.id, street: slots.street, unit: slots.unit, city: slots.city, state: slots.state, zip: slots.zip }
  - tool: send_ticket_reply
    reply:
      en: Order {{ order.id }} will go to the new address.
---
name: change_order_payment
intent: change_order_payment
needs:
  order_id: {}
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
        en: We can change how an order is paid only while its status is "pending", and that of order {{ order.id }} is "{{ order.status }}".
  - require: "!order.payment_changed"
    else: { reply: { en: "The payment of order {{ order.id }} has been changed once, and we can't change it again." } }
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
          Which payment method should pay for order {{ order.id }}? Your account has {{ wallet.map(m, m.label) }}.
          Please write again with your whole request and one of them.
  - require: methods[0].id != order.paid_with
    else: { reply: { en: "Order {{ order.id }} is already paid with {{ order.paid_with }}." } }
  - require: "!has(methods[0].balance) || methods[0].balance >= order.total"
    else: { reply: { en: "Your gift card holds {{ methods[0].balance }}, which doesn't cover the order's {{ order.total }}." } }
  - tool: move_payment
    args: { order_id: order.id, from_method_id: order.paid_with, to_method_id: "methods[0].id", amount: order.total }
  - tool: send_ticket_reply
    reply:
      en: >-
        We have charged {{ order.total }} for order {{ order.id }} to {{ methods[0].id }}. Your first payment
        {{ order.paid_with.startsWith('gift_card') ? 'is back on your gift card' : 'will be back with you in 5 to 7 business days' }}.
