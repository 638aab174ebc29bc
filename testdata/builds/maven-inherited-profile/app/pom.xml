<project>
  <parent><groupId>g</groupId><artifactId>top</artifactId></parent>
  <artifactId>app</artifactId>
  <dependencies>
    <dependency><groupId>g</groupId><artifactId>lib</artifactId></dependency>
  </dependencies>
</project>
