"""Written to spoken form, and back again for slot values."""
