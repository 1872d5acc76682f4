"""How a link is downloaded: manners, safety, proxies, logins and browsers."""
