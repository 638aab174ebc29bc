<!DOCTYPE project [<!ENTITY x SYSTEM "other.txt">]>
<project>
  <groupId>g</groupId>
  <artifactId>entity</artifactId>
  <build>
    <plugins>
      <plugin>
        <groupId>org.graalvm.buildtools</groupId>
        <artifactId>native-maven-plugin</artifactId>
        <configuration>
          <buildArgs>
            <buildArg>--initialize-at-build-time=&x;</buildArg>
          </buildArgs>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
