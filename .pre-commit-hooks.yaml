- id: tieout
  name: tieout
  description: Find the checks that a commit loses, the code it leaves behind and the tests it weakens.
  language: python
  entry: python -I -m tieout.cli.pre_commit
  # A commit that only deletes files gives pre-commit no file names.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
