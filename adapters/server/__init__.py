"""The server: our websocket protocol, Rasa's and Wyoming's, and the playground page."""
