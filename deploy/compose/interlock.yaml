format: 2

bus:
  url: tls://nats-1:4222,tls://nats-2:4222,tls://nats-3:4222
  replicas: 3
  tls: { ca: bus.crt }

ledger:
  postgres: file:secrets/executor/ledger.url

knowledge:
  qdrant:
    url: http://qdrant:6334
    api_key: file:secrets/qdrant/write.key
    read_only_api_key: file:secrets/sandbox/qdrant.key

telemetry:
  otlp_endpoint: http://collector:4318

console:
  url: http://localhost:7400   # or your TLS proxy's address

users:
  admin:
    roles: { acme: operator, loja: operator }
