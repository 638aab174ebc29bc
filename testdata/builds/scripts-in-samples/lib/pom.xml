<project>
  <groupId>g</groupId>
  <artifactId>lib</artifactId>
</project>
