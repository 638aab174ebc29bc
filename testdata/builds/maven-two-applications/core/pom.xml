<project>
  <parent><groupId>g</groupId><artifactId>top</artifactId></parent>
  <artifactId>core</artifactId>
  <build><testSourceDirectory>checks</testSourceDirectory></build>
</project>
