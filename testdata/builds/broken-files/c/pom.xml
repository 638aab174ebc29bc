<project>
  <parent><groupId>g</groupId><artifactId>b</artifactId></parent>
  <artifactId>c</artifactId>
  <packaging>pom</packaging>
  <modules>
  </modules>
</project>
