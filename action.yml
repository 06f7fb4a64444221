name: hookreplay test
description: Runs test cases against a Claude Code hook, annotates those that fail, and writes the job's summary
branding:
  icon: check-circle
  color: green

inputs:
  policy:
    description: The hook script, settings file, plugin folder or .policy.ts file to test
    required: true
  cases:
    description: The case files, separated by spaces. Globs are expanded.
    default: cases.ndjson
  args:
    description: More flags for hookreplay test, separated by spaces, such as --junit junit.xml
    default: ""
  working-directory:
    description: The folder from which the paths above start
    default: .

runs:
  using: composite
  steps:
    # A copy in node_modules comes built. The runner's own Node is used, so that later steps keep theirs.
    - name: Build hookreplay
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        [ -f dist/hookreplay.cjs ] || npm ci --include=dev --ignore-scripts=false --no-audit --no-fund --loglevel=error

    # Inputs come in as variables, so that none is read as shell code.
    - name: Test the hook
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        POLICY: ${{ inputs.policy }}
        CASES: ${{ inputs.cases }}
        ARGS: ${{ inputs.args }}
      run: |
        # shellcheck disable=SC2086
        node "$GITHUB_ACTION_PATH/dist/hookreplay.cjs" test $CASES --policy "$POLICY" --github $ARGS
