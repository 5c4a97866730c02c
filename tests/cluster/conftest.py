collect_ignore = ["isolated"]  # They start Ray, so test_cluster.py runs them in namespaces of their own.
