"""Clusters on Ray: the bridge from a driver to its executors, and the nodes that Firesteel starts itself."""


class ClusterError(Exception):
    """The message is meant for the user."""


NO_RAY = "A cluster needs Ray, which {python} lacks. Install it with: pip install 'firesteel[cluster]'"
