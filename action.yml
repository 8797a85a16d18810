name: evgen check
description: Fail if generated PMU event tables are stale, or if a downstream table holds a wrong entry.
branding:
  icon: cpu
  color: blue
inputs:
  directory:
    description: The evgen workspace.
    default: .
  python-version:
    description: The Python that evgen runs on, 3.11 or later. The job's own Python is not changed.
    default: "3.12"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - name: Install evgen
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/evgen"
        "$RUNNER_TEMP/evgen/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
      run: '"$RUNNER_TEMP/evgen/bin/evgen" -C "$DIRECTORY" check --format github'
