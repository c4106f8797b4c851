"""Each command's arguments and help. Its work is imported only when it runs, so that `--help` is instant."""
