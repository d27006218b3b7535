name: track_order
intent: order_not_received
needs:
  order_id: { candidates: recent_orders }
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    # Someone else's order gets the same answer as one that doesn't exist.
    else:
      ask:
        en: We can't find that order on your account. Could you check its number?
        pt: Não encontramos esse pedido na sua conta. Pode conferir o número?
  - require: order.status in ['processing', 'shipped', 'delivered']
  - id: late
    when: order.status != 'delivered' && order.expected_on < today
    tool: escalate_ticket
    args: { team: "'logistics'" }
  - when: order.status == 'processing' && order.expected_on >= today
    tool: send_ticket_reply
    reply:
      en: Order {{ order.id }} has not shipped yet. We expect it to reach you by {{ order.expected_on }}.
      pt: O pedido {{ order.id }} ainda não foi enviado. A previsão de entrega é {{ order.expected_on }}.
  - when: order.status == 'shipped' && order.expected_on >= today
    tool: send_ticket_reply
    reply:
      en: Order {{ order.id }} is on its way and should arrive by {{ order.expected_on }}. Its tracking code is {{ order.tracking }}.
      pt: O pedido {{ order.id }} está a caminho e deve chegar até {{ order.expected_on }}. O código de rastreio é {{ order.tracking }}.
  - when: order.status != 'delivered' && order.expected_on < today
    tool: send_ticket_reply
    reply:
      en: We are sorry. Order {{ order.id }} was due on {{ order.expected_on }} and is late. Our delivery team will chase it and write to you.
      pt: Pedimos desculpas. O pedido {{ order.id }} estava previsto para {{ order.expected_on }} e está atrasado. Nossa equipe de entregas vai verificar e falar com você.
  - when: order.status == 'delivered'
    tool: send_ticket_reply
    reply:
      en: The carrier reports that order {{ order.id }} was delivered on {{ order.delivered_on }}. If it isn't with you or a neighbour, please tell us.
      pt: A transportadora informa que o pedido {{ order.id }} foi entregue em {{ order.delivered_on }}. Se não estiver com você nem com um vizinho, avise a gente.
---
name: cancel_unshipped_order
intent: cancel_order
needs:
  order_id: {}                    # no candidates: we never guess which order to cancel
steps:
  - id: order
    tool: get_order
    args: { order_id: slots.order_id }
    else:
      ask:
        en: We can't find that order on your account. Could you check its number?
        pt: Não encontramos esse pedido na sua conta. Pode conferir o número?
  - require: order.status != 'cancelled'
    else:
      reply:
        en: Order {{ order.id }} is already cancelled.
        pt: O pedido {{ order.id }} já está cancelado.
  - require: order.status in ['unpaid', 'processing']
    else:
      reply:
        en: Order {{ order.id }} has already shipped, so we can't cancel it. Once you have it, you can ask us for a return.
        pt: O pedido {{ order.id }} já foi enviado e não pode mais ser cancelado. Depois de recebê-lo, você pode pedir a devolução.
  - id: charges
    tool: get_payment
    args: { order_id: order.id }
    require: size(charges) == 0   # money that was taken early needs a person
    else: { escalate: { team: billing } }
  - confirm:                      # without a conversation in which to answer, a supervisor is asked instead
      en: Do you want us to cancel the whole of order {{ order.id }} ({{ order.summary }}, {{ order.total }})? Please answer yes or no.
      pt: Você quer cancelar todo o pedido {{ order.id }} ({{ order.summary }}, {{ order.total }})? Responda sim ou não.
  - id: cancelled
    tool: cancel_order
    args: { order_id: order.id }
  - tool: send_ticket_reply
    reply:
      en: We have cancelled order {{ cancelled.id }}. You will not be charged for it.
      pt: Cancelamos o pedido {{ cancelled.id }}. Nada será cobrado por ele.
---
name: explain_cancellation
intent: order_cancelled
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
  # Someone who asks why, about a cancellation in their own name, needs a person.
  - require: has(order.cancel_reason) && order.cancel_reason != 'customer'
  - when: order.cancel_reason == 'out_of_stock'
    tool: send_ticket_reply
    reply:
      en: We are sorry. Order {{ order.id }} was cancelled because the item ran out of stock. Anything you paid comes back to you.
      pt: Pedimos desculpas. O pedido {{ order.id }} foi cancelado porque o produto esgotou. Qualquer valor pago será devolvido.
  - when: order.cancel_reason == 'unpaid'
    tool: send_ticket_reply
    reply:
      en: Order {{ order.id }} was cancelled because its payment did not go through. You are welcome to order again.
      pt: O pedido {{ order.id }} foi cancelado porque o pagamento não foi aprovado. Se quiser, faça um novo pedido.
---
name: report_missing_item
description: Only the warehouse can tell what was packed, so this gathers what it needs and hands over.
intent: item_missing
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
  - id: similar
    tool: search_similar_tickets
    args: { query: ticket.text }
  - tool: add_ticket_note
    note: >-
      The customer misses an item of order {{ order.id }} ({{ order.status }}, {{ order.total }}).
      {{ size(similar) > 0 ? 'A like case: ' + similar[0].text : '' }}
  - tool: escalate_ticket
    args: { team: "'warehouse'" }
  - tool: send_ticket_reply
    reply:
      en: We are sorry that something is missing from order {{ order.id }}. Our warehouse will check what was packed and write to you.
      pt: Sentimos muito que tenha faltado algo no pedido {{ order.id }}. Nosso estoque vai conferir o que foi embalado e falar com você.
---
name: start_return
intent: return_or_defect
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
  - id: policy
    tool: get_refund_policy
    # Past the window there may still be a warranty, which a person judges.
    require: has(order.delivered_on) && (today - order.delivered_on).getHours() <= 24 * policy.return_days
    else: { escalate: { team: returns } }
  - tool: escalate_ticket
    args: { team: "'returns'" }
  - tool: send_ticket_reply
    reply:
      en: Order {{ order.id }} is within our {{ policy.return_days }} days for returns. Our returns team will send you a prepaid label.
      pt: O pedido {{ order.id }} está dentro do prazo de {{ policy.return_days }} dias para devolução. Nossa equipe vai enviar uma etiqueta de postagem.
