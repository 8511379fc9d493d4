- id: hipify-check
  name: hipify-rs check
  description: Reports CUDA that is left in a HIP tree; with --portable, CUDA that cannot be translated.
  language: rust
  entry: hipify-rs check
  # A header's findings depend on its includers, and an included file can have any name,
  # so the hook checks the whole tree on every commit.
  pass_filenames: false
  always_run: true
