"""Arguments in, exit status out. One module per command, imported only when it is called."""
