"""Maximum-entropy concept spotting: surface, action and components."""
