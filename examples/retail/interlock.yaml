format: 2

bus:
  listen: 127.0.0.1:4222   # where `up` starts the embedded bus; or name your own with `url`
  sync: always             # fsync before each acknowledgement; `interval` is faster and can lose data in a power cut

screen: true               # no guarantee depends on the injection screen

console:
  listen: 127.0.0.1:7400   # `interlock console` prints a link that signs you in

users:                     # viewer, supervisor or operator; after adding one, run `interlock keys`
  admin:
    roles: { retail: operator }
