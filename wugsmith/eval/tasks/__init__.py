"""Each task: its columns, its groups and its metrics. `base.py` says how to add one."""
