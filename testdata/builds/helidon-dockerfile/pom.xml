<project>
  <parent>
    <groupId>io.helidon.applications</groupId>
    <artifactId>helidon-se</artifactId>
    <version>3.2.0</version>
  </parent>
  <artifactId>app</artifactId>
</project>
