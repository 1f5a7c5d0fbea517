"""What rtscope runs inside a Python project's environment."""
