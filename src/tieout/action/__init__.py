"""The GitHub Action: find the change and what its pull request says, check once, and write every format."""
