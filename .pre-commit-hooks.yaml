- id: clinit-lint
  name: clinit-lint
  description: Finds class-initializer deadlocks and GraalVM Native Image hazards in Java
  entry: clinit-lint
  language: rust
  files: |
    (?x)
      \.(java|gradle|kts|properties|ya?ml|versions\.toml|args|sh|Dockerfile)$
      | (^|/)(pom\.xml|clinit-lint\.toml|maven\.config|Makefile|(Docker|Container)file[^/]*)$
      | META-INF/(native-image|services)/
  # A change to one file can close a cycle in another, so the whole project is linted.
  pass_filenames: false
