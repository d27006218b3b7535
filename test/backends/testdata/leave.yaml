# The reply comes first, to show that it isn't sent when a later step fails.
name: refund_both_charges
intent: leave
steps:
  - { id: charges, tool: recent_charges, require: size(charges) == 2 }
  - { tool: send_ticket_reply, reply: { en: We have refunded both charges. } }
  - { id: second, tool: refund_charge, args: { charge_id: "charges[0].id", amount: "charges[0].amount" } }
  - { id: first, tool: refund_charge, args: { charge_id: "charges[1].id", amount: "charges[1].amount" } }
