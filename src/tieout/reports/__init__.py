"""The only code that formats: a package per command, with a file per format."""
