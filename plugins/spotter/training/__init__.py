"""Training the spotter. Serving never imports this."""
