"""The library's types as they travel: `write_*` fills a message, and `read_*` reads one."""
