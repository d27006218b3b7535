name: refund_duplicate_charge
intent: duplicate_charge
needs:
  order_id: { candidates: recent_orders }
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else:
      ask:
        en: We can't find that order on your account. Could you check its number?
        pt: Não encontramos esse pedido na sua conta. Pode conferir o número?
  - id: charges
    tool: get_payment
    args: { order_id: order.id }
    require: size(charges) == 0 || !charges.all(c, has(c.instalment)) || charges.exists(c, !charges.exists_one(d, d.instalment == c.instalment))
    else:
      reply:
        en: Order {{ order.id }} is paid in instalments, so those charges are parts of its total of {{ order.total }}. None was taken twice.
        pt: O pedido {{ order.id }} foi parcelado, então essas cobranças são partes do total de {{ order.total }}. Nenhuma foi feita em dobro.
  - id: declined
    tool: get_declined_payments
    args: { order_id: order.id }
    require: size(charges) != 1 || size(declined) == 0
    else:
      reply:
        en: We charged order {{ order.id }} only once, for {{ charges[0].amount }}. The other attempt was declined, and your bank will drop it from your statement.
        pt: O pedido {{ order.id }} foi cobrado só uma vez, no valor de {{ charges[0].amount }}. A outra tentativa foi recusada e o banco vai retirá-la da sua fatura.
  - require: size(charges) == 2 && charges.all(c, c.amount == order.total)
    else: { escalate: { team: billing } }
  - id: refund
    tool: refund_payment
    args: { payment_id: "charges[1].id", amount: "charges[1].amount" }
  - tool: send_ticket_reply
    reply:
      en: We have refunded the second charge of {{ refund.amount }} on order {{ order.id }}.
      pt: Estornamos a segunda cobrança de {{ refund.amount }} do pedido {{ order.id }}.
---
name: track_refund
intent: refund_pending
needs:
  order_id: { candidates: refunded_orders }
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else:
      ask:
        en: We can't find that order on your account. Could you check its number?
        pt: Não encontramos esse pedido na sua conta. Pode conferir o número?
  - id: refunds
    tool: get_refunds
    args: { order_id: order.id }
    require: size(refunds) == 1 && refunds[0].status == 'pending' && refunds[0].expected_on >= today
    else: { escalate: { team: billing } }
  - tool: send_ticket_reply
    reply:
      en: Your refund of {{ refunds[0].amount }} for order {{ order.id }} is on its way, and should reach you by {{ refunds[0].expected_on }}.
      pt: O estorno de {{ refunds[0].amount }} do pedido {{ order.id }} está em andamento e deve aparecer até {{ refunds[0].expected_on }}.
---
name: explain_declined_payment
intent: payment_failed
needs:
  order_id: { candidates: recent_orders }
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else:
      ask:
        en: We can't find that order on your account. Could you check its number?
        pt: Não encontramos esse pedido na sua conta. Pode conferir o número?
  - id: declined
    tool: get_declined_payments
    args: { order_id: order.id }
    require: order.status == 'unpaid' && size(declined) > 0
    else: { escalate: { team: billing } }
  - tool: send_ticket_reply
    reply:
      en: Your bank declined the payment of {{ order.total }} for order {{ order.id }}, so nothing was charged. You can try again, or use another card, under My orders.
      pt: O banco recusou o pagamento de {{ order.total }} do pedido {{ order.id }}, e nada foi cobrado. Você pode tentar de novo, ou usar outro cartão, em Meus pedidos.
