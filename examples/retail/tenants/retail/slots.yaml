order_id:
  type: id
  pattern: '(?i)\bW\d{7}\b'
  ask: { en: "Which order is this about? Please write again with your whole request and one order number." }

cancel_reason:
  type: enum
  values:
    no longer needed: [
      no longer need, no longer want, don't need, do not need, don't want, do not want, not needed, changed my mind,
    ]
    ordered by mistake: [by mistake, by accident, accidentally, mistakenly, in error, a mistake, didn't mean to]
  ask: { en: "Please write again with the order number and one reason: no longer needed, or ordered by mistake." }

# Every item number in the ticket, and then the two sides of each "OLD for NEW".
item_ids:
  type: id
  many: true
  pattern: '\b\d{10}\b'
  ask: &too_many { en: "That is more items than one order holds. Please write again and name each item once." }
old_item_ids:
  type: id
  many: true
  pattern: '(?i)\b(\d{10})\b[^\d.\n]{0,40}\b(?:for|to|with|into)\b[^\d.\n]{1,40}\d{10}\b'
  ask: *too_many
new_item_ids:
  type: id
  many: true
  pattern: '(?i)\b\d{10}\b[^\d.\n]{0,40}\b(?:for|to|with|into)\b[^\d.\n]{1,40}(\d{10})\b'
  ask: *too_many

# A customer may name a payment method by its id, by its last digits or by its kind.
payment_id:
  type: text
  pattern: '\b((?:credit_card|paypal|gift_card)_\d+)\b|(?i:\bend(?:ing|s)(?: in| with)?) (\d{4})\b'
  ask: &one_method { en: "Please write again with your whole request, and name only the payment method that we should use." }
payment_kind:
  type: enum
  values:
    credit_card: [visa, mastercard]
    paypal: []
    gift_card: [giftcard]
    original: [same card, same payment method]
  ask: *one_method

# The parts of an address in the United States. Two addresses in one ticket mean a question.
street:
  type: text
  group: street
  pattern: &address '\b(?P<street>\d{1,6}[A-Z]?(?: (?:[\p{Lu}\d][\pL\d.''-]{0,24}|of|the)){1,6})\s*[,\n]\s*(?:(?P<unit>(?i:suite|apt\.?|apartment|unit|floor|#) ?[\pL\d-]{1,10})\s*[,\n]\s*)?(?P<city>\p{Lu}[\pL .''-]{1,40}),\s*(?P<state>[A-Z]{2}),? (?P<zip>\d{5}(?:-\d{4})?)\b'
  ask: &one_address
    en: "Please write again with your whole request and only the new address, like this: 12 Harbor Lane, Apt 4, Portland, ME 04101."
unit: { type: text, group: unit, pattern: *address, ask: *one_address }
city: { type: text, group: city, pattern: *address, ask: *one_address }
state: { type: text, group: state, pattern: *address, ask: *one_address }
zip: { type: text, group: zip, pattern: *address, ask: *one_address }
