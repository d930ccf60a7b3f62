"""What devices did during a run, and how well."""
