name: change_account_address
intent: change_account_address
needs: { street: {}, unit: {}, city: {}, state: {}, zip: {} }
steps:
  - confirm:
      en: >-
        Do you want us to change the address on your account to
        "{{ slots.street }}{{ slots.unit == '' ? '' : ', ' }}{{ slots.unit }}, {{ slots.city }}, {{ slots.state }} {{ slots.zip }}"?
        Please answer yes or no.
  - tool: set_account_address
    args: { street: slots.street, unit: slots.unit, city: slots.city, state: slots.state, zip: slots.zip }
  - tool: send_ticket_reply
    reply:
      en: We have changed the address on your account. Orders that you have already placed keep their own address.
---
name: ask_to_sign_in
description: Has no intent. tenant.yaml names it for requesters who aren't verified.
steps:
  - tool: send_ticket_reply
    ask:
      en: To keep your orders safe, please sign in to your account and write to us from there.
