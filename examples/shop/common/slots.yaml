order_id:
  type: id
  pattern: '\b\d{4,8}\b'
  ask:
    en: Which order is this about? Please write again with its number.
    pt: Sobre qual pedido você está falando? Por favor, escreva de novo com o número dele.
