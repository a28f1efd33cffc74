"""All that touches the outside: formats, decoders, the server, the CLI and the Python API."""
