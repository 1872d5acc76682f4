# Every request goes through one of these proxies. Here they are local ones, from the pproxy package.
#
#   python -m focuscrawl.demo.board --port 8800 &
#   export PROXY_PASSWORD=secret
#   pproxy -l http://127.0.0.1:8801 -l "socks5://127.0.0.1:8802/#crawler:$PROXY_PASSWORD" &
#   focuscrawl crawl examples/proxies.yaml
name: proxies
seeds:
  - http://127.0.0.1:8800/jobs
proxies: # or a file with one a line: `proxies: proxies.txt`
  - http://127.0.0.1:8801
  - socks5://crawler:${PROXY_PASSWORD}@127.0.0.1:8802
block_text: [Too many requests from your address, 访问过于频繁]
limits: {delay: 0.1}
