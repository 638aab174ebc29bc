<project>
  <parent><groupId>g</groupId><artifactId>top</artifactId></parent>
  <artifactId>lib</artifactId>
</project>
