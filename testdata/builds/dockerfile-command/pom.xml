<project>
  <groupId>g</groupId>
  <artifactId>app</artifactId>
</project>
