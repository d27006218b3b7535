mode: live                 # without this line, the tenant only simulates
locales: [en-US]
timezone: America/New_York

databases:
  store: { sqlite: data/retail.db, dedicated: true }

customers:                 # how a verified requester becomes :customer
  email: find_user_by_email
  id: find_user_by_id
unverified: ask_to_sign_in
