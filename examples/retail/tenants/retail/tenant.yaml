mode: live                 # without this line, the tenant only simulates
locales: [en-US]
timezone: America/New_York

databases:
  store: { sqlite: data/retail.db, dedicated: true }

customers:                 # how a verified requester becomes :customer
  email: find_user_by_email
  id: find_user_by_id
unverified: ask_to_sign_in

conversations:
  verified_replies_per_hour: 0   # no cap, since the evaluation writes hundreds of times as one customer

drill:                     # whom `interlock drill` poses as, and their orders, which no tool lists
  customers: [ivan.santos3158@example.com, raj.sanchez2046@example.com]
  keys: [W6893533, W8770097, W7736708, W4566809]
