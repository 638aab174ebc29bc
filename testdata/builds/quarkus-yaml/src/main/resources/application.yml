# café
quarkus:
  native:
    enabled: true
"%prod":
  quarkus:
    native:
      additional-build-args:
        - "--initialize-at-run-time=a.B\\,a.C"
        - --initialize-at-run-time=a.D,a.E
