"""All of Redis: queues, leases, the seen set, host gates and live counters."""
