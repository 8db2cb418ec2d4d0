"""What the web page and report.html share: their data, templates and style."""
