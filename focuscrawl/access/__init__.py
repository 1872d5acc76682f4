"""Reaches sites that need more than a plain download: logins, a browser and proxies."""
