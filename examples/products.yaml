# Anything that isn't jobs: your own fields, each with a cleaner.
name: products
spider: website
seeds: http://127.0.0.1:8800/products/
follow: {allow: /products/}
detail:
  fields:
    name: h1
    sku: {css: dd.sku, required: true}    # so the shop's lists give no record
    price: {css: dd.price, type: price}   # also gives price_currency
    stock: {css: .stock, type: number}
    released: {css: .released, type: date}
    shop: {css: main p a, type: url}
