<project>
  <parent><groupId>g</groupId><artifactId>top</artifactId></parent>
  <artifactId>skipped</artifactId>
  <properties>
    <skipNativeBuild>true</skipNativeBuild>
  </properties>
</project>
