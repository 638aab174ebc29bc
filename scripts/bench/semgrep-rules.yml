# Patterns like those of ast-grep-rules.yml.
rules:
  - id: static-random
    languages: [java]
    severity: WARNING
    message: Static field stores a random number generator
    pattern: static $TYPE $NAME = new Random(...);
  - id: finalizer
    languages: [java]
    severity: WARNING
    message: Class declares a finalizer
    pattern: void finalize() { ... }
  - id: unsafe-offset
    languages: [java]
    severity: WARNING
    message: Unsafe field offset is computed
    pattern: $UNSAFE.objectFieldOffset(...)
