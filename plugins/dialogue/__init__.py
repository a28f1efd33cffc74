"""Reading an utterance as the answer to what the dialogue has just asked or offered."""
