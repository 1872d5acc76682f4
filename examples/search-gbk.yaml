# A site that wants its query in GBK.
name: search-gbk
searches:
  url: http://127.0.0.1:8800/search-gbk?q={keyword}
  encoding: gbk
  values: {keyword: [爬虫, 产品经理]}
