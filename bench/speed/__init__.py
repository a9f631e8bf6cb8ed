"""Times tagtide beside its peers and its targets. Run it as `make bench`."""
