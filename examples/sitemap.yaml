# A site's root stands for the sitemaps that its robots.txt names: here an index, and a gzipped part.
name: sitemap
sitemaps: http://127.0.0.1:8800/
follow: {allow: /job/}
