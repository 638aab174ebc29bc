<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>example</groupId><artifactId>company-parent</artifactId><version>1</version><relativePath/></parent>
  <artifactId>shop</artifactId>
  <packaging>pom</packaging>
  <modules>
    <module>core</module>
    <module>batch</module>
    <module>server</module>
  </modules>
  <build>
    <plugins>
      <!-- plugins/check inserts the example of docs/ci.md here. -->
    </plugins>
  </build>
</project>
