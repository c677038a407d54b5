"""The comparison of a try: its columns, and the choice of its models."""
