"""The `newsloom` command, a module a subcommand."""
