"""Starts a one-machine Ray cluster on loopback, prints its address, and stops at end of input."""

import sys

import ray
from ray._private.node import Node

# This process asks the cloud providers' metadata addresses where it is, even when the dashboard
# and usage statistics are off. Tests must stay on loopback, and tasks do not need it.
assert hasattr(Node, "start_api_server")
Node.start_api_server = lambda *_, **__: None

cluster = ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=2**27)
print(cluster.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
