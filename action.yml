name: clinit-lint
description: Finds class-initializer deadlocks and GraalVM Native Image hazards in Java, and annotates them
branding:
  icon: refresh-cw
  color: orange
inputs:
  path:
    description: The directory or jar to lint
    default: .
  args:
    description: More options, split at white space
    default: ""
  sarif-file:
    description: Where to write a SARIF report as well
    default: ""
  resolve-dependencies:
    description: Whether to run the project's Maven or Gradle for the class path, which needs JDK 17 or later
    default: "false"
  changed-since:
    description: A git revision, such as the base of the pull request. Only findings that it does not have are reported
    default: ""
runs:
  using: composite
  steps:
    - id: release
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/.github/action/download"'
    # hashFiles sees only the caller's workspace, and a branch name does not change with the code.
    - id: source
      if: steps.release.outputs.downloaded != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.* analyzer cli lsp plugins rules -type f -exec git hash-object {} + | sort | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - id: cache
      if: steps.release.outputs.downloaded != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/clinit-lint
        key: clinit-lint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.release.outputs.downloaded != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/clinit-lint"
    # Saved now, because findings fail the job and a failed job saves nothing at its end.
    - if: steps.release.outputs.downloaded != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/clinit-lint
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        LINT_PATH: ${{ inputs.path }}
        LINT_ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        RESOLVE_DEPENDENCIES: ${{ inputs.resolve-dependencies }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
      run: '"$GITHUB_ACTION_PATH/.github/action/lint"'
