name: hipify-rs check
description: Reports CUDA that is left in a HIP tree, or CUDA that cannot be translated to HIP.
branding:
  icon: check-circle
  color: red

inputs:
  paths:
    description: Files and directories to check, one a line.
    default: .
  args:
    description: More flags for `hipify-rs check`, such as `--portable`, separated by blanks.
    default: ""
  port:
    description: >-
      A directory that `hipify-rs PATH -o` wrote from the one path of `paths`. The action then also lists the port's
      hand edits, and fails if the port is stale.
    default: ""
  sarif-file:
    description: Also write the findings to this file as SARIF.
    default: ""

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.* build.rs grammars mappings python src support -type f | LC_ALL=C sort |
          git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/hipify-rs
        key: hipify-rs-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path . --root "$RUNNER_TEMP/hipify-rs"
    - shell: bash
      # Inputs pass through the environment, so the shell never runs them.
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        set -f
        flags=($ARGS)
        IFS=$'\n'
        paths=($PATHS)
        check() { "$RUNNER_TEMP/hipify-rs/bin/hipify-rs" check --format "$1" "${flags[@]}" -- "${paths[@]}"; }
        if [ -n "$SARIF_FILE" ]; then
          check sarif > "$SARIF_FILE" || [ $? -eq 1 ]
        fi
        check github
    - if: ${{ !cancelled() && inputs.port != '' }}
      shell: bash
      env:
        SOURCE: ${{ inputs.paths }}
        PORT: ${{ inputs.port }}
      run: |
        "$RUNNER_TEMP/hipify-rs/bin/hipify-rs" edits -- "$PORT"
        "$RUNNER_TEMP/hipify-rs/bin/hipify-rs" --output="$PORT" --diff -- "${SOURCE%$'\n'}"
