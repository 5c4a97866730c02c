"""What ./dev runs."""
