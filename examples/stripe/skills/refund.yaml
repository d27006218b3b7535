name: refund_duplicate_charge
intent: duplicate_charge
steps:
  # Stripe also calls a charge `succeeded` when it was only authorised, and even once that is cancelled.
  # So both must have been collected in full, and neither be on its way back to the customer.
  - id: charges
    tool: recent_charges
    require: >-
      size(charges) == 2 && charges.all(c, c.status == 'succeeded' && c.captured && c.amount_captured == c.amount &&
      c.amount_refunded == 0 && !c.disputed)
  # Two charges of one amount for one order, within an hour.
  - require: >-
      charges.all(c, has(c.order)) && charges[0].order == charges[1].order &&
      charges[0].amount == charges[1].amount && charges[0].created - charges[1].created < 3600
  - id: refund
    tool: refund_charge
    args: { charge_id: "charges[0].id", amount: "charges[0].amount" }
  - tool: send_ticket_reply
    reply:
      en: We have refunded the second charge of {{ refund.amount }}.
      pt: Estornamos a segunda cobrança de {{ refund.amount }}.
