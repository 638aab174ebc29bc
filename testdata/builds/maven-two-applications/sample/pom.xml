<project>
  <groupId>g</groupId>
  <artifactId>sample</artifactId>
</project>
