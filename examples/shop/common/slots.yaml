order_id:
  type: id
  pattern: '\b\d{4,8}\b'
  ask:
    en: Which order is this about?
    pt: Sobre qual pedido você está falando?
