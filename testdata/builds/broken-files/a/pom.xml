<project>
  <groupId>g</groupId>
  <artifactId>a</artifactId>
  <build>
    <plugins>
      <plugin>
        <groupId>org.graalvm.buildtools</groupId>
        <artifactId>native-maven-plugin</artifactId>
      </plugin>
    
  </build>
</project>
