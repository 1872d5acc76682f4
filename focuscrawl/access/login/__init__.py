"""Form logins, made once for the cluster."""
