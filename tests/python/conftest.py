collect_ignore = ["launched"]  # They change PySpark for their whole process, so test_activate.py runs them apart.
