name: tieout
description: Find the checks that a change lost, the code it left behind and the tests it weakened.
branding:
  icon: check-square
  color: green

inputs:
  base:
    description: >-
      The branch, tag or commit that the change left. By default the pull request's base, the commit before
      a push, or else the default branch.
    required: false
    default: ""
  comment:
    description: Keep the report in one comment on the pull request. This needs `pull-requests` permission to write.
    required: false
    default: "false"
  review:
    description: >-
      Also run `tieout review` with this reader, such as claude-code. Install its CLI first, and put its key
      in `env`. For a fork's pull request, or without a key, only `check` runs.
    required: false
    default: ""
  token:
    description: Reads the pull request's comments and reviews, and writes the comment.
    required: false
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail or unknown.
    value: ${{ steps.check.outputs.verdict }}
  markdown:
    description: The path of the report, for a comment.
    value: ${{ steps.check.outputs.markdown }}
  sarif:
    description: The path of the report, for code scanning.
    value: ${{ steps.check.outputs.sarif }}
  html:
    description: The path of the side-by-side page.
    value: ${{ steps.check.outputs.html }}
  json:
    description: The path of the report as JSON.
    value: ${{ steps.check.outputs.json }}

runs:
  using: composite
  steps:
    # -I keeps the change under review off Python's import path.
    - name: Install tieout
      shell: bash
      run: |
        python3 -I -m venv "$RUNNER_TEMP/tieout"
        "$RUNNER_TEMP/tieout/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH"
    - name: Check the change
      id: check
      shell: bash
      env:
        TIEOUT_BASE: ${{ inputs.base }}
        TIEOUT_COMMENT: ${{ inputs.comment }}
        TIEOUT_REVIEW: ${{ inputs.review }}
        TIEOUT_TOKEN: ${{ inputs.token }}
        TIEOUT_BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        TIEOUT_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        "$RUNNER_TEMP/tieout/bin/python" -I -m tieout.action
