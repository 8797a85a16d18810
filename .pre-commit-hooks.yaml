- id: evgen-check
  name: evgen check
  description: Fail if generated PMU event tables are stale, or if a downstream table holds a wrong entry.
  entry: evgen check
  language: python
  pass_filenames: false
  always_run: true
