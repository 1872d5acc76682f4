"""Remote fetching: the agent, the endpoint that it calls, and the queue between them."""
