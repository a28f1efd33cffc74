"""One package per capability. Plugins import `pipeline`, never each other."""
