"""What users would run in place of Newsloom. The encoder needs the `bench` extra."""
