<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>example</groupId><artifactId>shop</artifactId><version>1</version></parent>
  <artifactId>core</artifactId>
</project>
